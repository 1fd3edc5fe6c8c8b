from hypothesis import given
from hypothesis import strategies as st

from rlike.language.values.collation import collate


@given(st.lists(st.text("aAbBzZ019", max_size=4), unique=True, max_size=12))
def test_plain_words_keep_their_order_beside_an_accent(words):
    assert collate(words) == [word for word in collate([*words, "é"]) if word != "é"]
