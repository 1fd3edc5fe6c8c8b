import pytest

from rlike import ArgumentError, options, sd


def test_with_block_restores_even_after_an_error():
    with pytest.raises(ZeroDivisionError), options(digits=3):
        assert str(sd([1, 2])) == "[1] 0.707"
        raise ZeroDivisionError
    assert str(sd([1, 2])) == "[1] 0.7071068"


@pytest.mark.parametrize("bad", [{"digits": 0}, {"width": "wide"}, {"contrasts": "contr.sum"}])
def test_bad_option_is_named(bad):
    with pytest.raises(ArgumentError, match=next(iter(bad))):
        options(**bad)
