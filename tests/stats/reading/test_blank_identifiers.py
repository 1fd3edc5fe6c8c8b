from rlike import read_csv


def test_a_blank_among_long_integers_is_missing():
    ids = read_csv(text="y,id\n1,1234567890123456789\n2,\n3,1234567890123456790").id
    assert ids.isna().tolist() == [False, True, False] and ids.nunique() == 2
