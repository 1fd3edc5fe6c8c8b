import datetime
import gzip

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rlike import *


def values(column):
    return [None if pd.isna(one) else one for one in column]


def test_only_na_and_empty_numbers_are_missing():
    d = read_csv(text="g,x,k\nNone,1.5,\nNA,,2\n,NA,NA\nnull,NaN,4")
    assert values(d["g"]) == ["None", None, "", "null"]
    assert values(d["x"]) == [1.5, None, None, None]
    assert values(d["k"]) == [None, 2, None, 4]
    assert list(d.index) == [1, 2, 3, 4]


def test_a_level_named_none_keeps_its_degree_of_freedom(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text("pain score,drug\n1,None\n2,None\n3,A\n5,A\n4,B\n7,B\n", "utf-8-sig")
    assert anova(lm("pain.score ~ drug", read_csv(path)))["Df"].tolist() == [2, 3]


def test_names_become_r_names():
    header = 'a b,1a,_a,.1a,.a,if,a,a,"",é%,a.b'
    assert list(read_csv(text=header)) == (
        ["a.b.1", "X1a", "X_a", "X.1a", ".a", "if.", "a", "a.1", "X", "é.", "a.b"]
    )
    assert list(read_csv(text="a b,1a", check_names=False)) == ["a b", "1a"]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=5), st.booleans())
def test_numbers_keep_every_bit(numbers, has_blank):
    lines = [f"{number!r},0" for number in numbers] + [",0"] * has_blank
    text = "\n".join(["x,y", *lines])
    assert read_csv(text=text)["x"].tolist()[: len(numbers)] == numbers
    european = text.replace(",", ";").replace(".", ",")
    assert read_csv2(text=european)["x"].tolist()[: len(numbers)] == numbers


@pytest.mark.parametrize("gap", ["NA", ""])
def test_long_whole_numbers_beside_a_gap_keep_their_digits(gap):
    d = read_csv(text=f"id,longer,y\n{2**53 + 1},{2**63 + 1},1\n{gap},{gap},2")
    assert values(d["id"]) == [2**53 + 1, None]
    assert int(d["longer"][1]) == 2**63 + 1


def test_t_and_f_are_logical_only_together():
    d = read_csv(text="flag,sex\nT,F\nF,F\n,F")
    assert values(d["flag"]) == [True, False, None]
    assert values(d["sex"]) == ["F"] * 3


def test_row_names():
    assert list(read_csv(text="x\na,1\nb,2").index) == ["a", "b"]
    for column in (2, "id"):
        d = read_csv(text="x,id\n1,a\n2,b", row_names=column)
        assert (list(d), list(d.index)) == (["x"], ["a", "b"])


def test_classes_and_options():
    text = "title\nzip\tday\tnote\tg\n007\t2020-01-02\tx\t b \n1\t-\ty\ta\n2\t-\tz\ta"
    classes = {"zip": "character", "day": "Date", "note": "NULL", "g": "factor"}
    d = read_delim(text=text, skip=1, nrows=2, na_strings="-", colClasses=classes, strip_white=True)
    assert list(d) == ["zip", "day", "g"]
    assert values(d["zip"]) == ["007", "1"]
    assert values(d["day"]) == [datetime.date(2020, 1, 2), None]
    assert levels(d["g"]) == ["a", "b"]
    assert levels(read_csv(text="g\nB\na", stringsAsFactors=True)["g"]) == ["a", "B"]


def test_read_table():
    d = read_table(text="# A comment\n1   2.5 # Another\n  3\t4\n")
    assert d.to_dict("list") == {"V1": [1, 3], "V2": [2.5, 4]}
    assert pd.isna(read_table(text="1 2.5\n3", fill=True).loc[2, "V2"])


@pytest.mark.parametrize(
    ("reader", "text", "options", "cause"),
    [
        (read_csv, "a,b\n0,2,\n1,4,", {}, "end in a separator"),
        (read_csv, "a,b\n1,200,2\n900,4", {}, "more fields than the 2 names"),
        (read_csv, "a;b\n1,5;2,5\n1,5;3,5", {}, "sep=';', and dec="),
        (read_csv, "a\tb\n1\t2", {}, r"sep='\\t'"),
        (read_csv, "a,b\n1,2\n3,4,5", {}, "line 3"),
        (read_csv, "a\nx", {"colClasses": "numeric"}, "'a' numeric, but its row 1 is 'x'"),
        (read_csv, "a\n1", {"colClasses": {"b": "factor"}}, "names 'b'"),
        (read_csv, "a,b\nx,1\nx,2", {"row_names": "a"}, "label of its own"),
        (read_table, "1 2 3\n4 5", {}, "Row 2 has fewer than 3"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(reader, text, options, cause):
    with pytest.raises(RlikeError, match=cause):
        reader(text=text, **options)


def test_encoding_is_never_guessed(tmp_path):
    path = tmp_path / "old.csv"
    path.write_text("g\ncafé\n", "cp1252")
    with pytest.raises(DataError, match="fileEncoding"):
        read_csv(path)
    assert read_csv(path, fileEncoding="cp1252")["g"].tolist() == ["café"]


def rows(frame):
    return [[label, *values(row)] for label, row in frame.astype(object).iterrows()]


@pytest.mark.parametrize(
    ("reader", "text", "options", "expected"),
    [  # As R 4.5 reads them.
        (read_csv, 'id, g\n1, "Roe, J"', {"strip_white": True}, [[1, 1, "Roe, J"]]),
        (read_csv, '"A\ntitle",\nx,y\n1,2', {"skip": 2}, [[1, 1, 2]]),
        (read_csv, '\n5" disks\n"\nx,y\n1,"a\nb"', {"skip": 3}, [[1, 1, "a\nb"]]),
        (read_csv, "x,y\n00,0\n0,0.0", {"na_strings": "00"}, [[1, None, 0], [2, 0, 0]]),
        (read_csv, "x\n7,-9\n8,1", {"na_strings": "-9"}, [[7, None], [8, 1]]),
        (read_csv, "x,y\n'a,b',1", {"quote": "\"'"}, [[1, "a,b", 1]]),
        (read_table, "g v\n'New York' 2", {"header": True}, [[1, "New York", 2]]),
        (read_table, "O'Brien 2\nD'Arcy 3", {}, [[1, "O'Brien", 2], [2, "D'Arcy", 3]]),
        (read_table, """ "a 'b' c" 2 # 'd' """, {}, [[1, "a 'b' c", 2]]),
        (read_table, '"x" "y"\n"r" "a \\"b\\" c" 2', {}, [["r", 'a "b" c', 2]]),
        (read_table, "C:\\d 1", {}, [[1, "C:\\d", 1]]),
        (read_table, '  # note\nx y\n1 ""\n3 "a"', {"header": True}, [[1, 1, ""], [2, 3, "a"]]),
        (read_table, "1,\n2,3", {"sep": ","}, [[1, 1, None], [2, 2, 3]]),
        (read_table, "1  3", {"sep": " ", "strip_white": True}, [[1, 1, None, 3]]),
    ],
)
def test_each_value_stays_under_its_name(reader, text, options, expected):
    assert rows(reader(text=text, **options)) == expected


@pytest.mark.parametrize(
    ("reader", "text", "options", "cause"),
    [
        (read_csv, 'id, g, y\n1, "Roe, J", 2\n2, "Doe, A", 3', {}, "strip_white=True"),
        (read_csv, 'id, "g, h"\n1,2', {}, "strip_white=True"),
        (read_csv, 'id,g\n1,Roe "a,b"\n2,Doe "c,d"', {}, "more fields"),
        (read_csv, "x,y\n1,2\n3,4", {"col_names": ["a"]}, "1 names for 2 columns"),
        (read_csv, "x,y,z\n1,2\n3,4,5", {"fill": False}, "Row 1 has fewer than 3"),
        (read_table, """'a b' 1\n"c d" 2""", {}, "one kind"),
        (read_table, '"a \\"b\\"" C:\\d', {}, "backslashes"),
    ],
)
def test_what_pandas_would_shift_is_refused(reader, text, options, cause):
    with pytest.raises(RlikeError, match=cause):
        reader(text=text, **options)


@pytest.mark.parametrize("options", [{}, {"na_strings": ["NA", ""]}, {"na_strings": ["NA", "-9"]}])
def test_bare_separators_are_an_empty_row_and_nas_are_not(options):
    found = read_csv(text="x,g\n1,a\n,\nNA,NA\n , \n2,b\n,", **options)
    assert rows(found) == [[1, 1, "a"], [2, None, None], [3, 2, "b"]]


def test_a_mark_after_a_space_is_missing_among_numbers():
    found = read_csv(text="x, y\n1, NA\n2, -9\n3, 4", na_strings=["NA", "-9"])
    assert values(found["y"]) == [None, None, 4]


def test_skip_works_on_a_compressed_file(tmp_path):
    (tmp_path / "d.csv.gz").write_bytes(gzip.compress(b"title\r\nx,y\r\n1,2\r\n"))
    assert rows(read_csv(tmp_path / "d.csv.gz", skip=1)) == [[1, 1, 2]]


@settings(max_examples=40)
@given(st.lists(st.text("ab ,'\"#", min_size=1, max_size=5), min_size=1, max_size=3))
def test_what_r_writes_is_read_back(labels):
    def written(sep, quote):
        lines = [
            f'"{n}"{sep}"{one.replace(chr(34), quote)}"{sep}{n}' for n, one in enumerate(labels)
        ]
        return "\n".join([f'"g"{sep}"n"', *lines])

    assume(not any(label.startswith(" ") for label in labels))
    expected = [[n, label, n] for n, label in enumerate(labels)]
    classes = {"g": "character"}
    assert rows(read_csv(text=written(",", '""'), colClasses=classes)) == expected
    assert rows(read_table(text=written(" ", '\\"'), colClasses=classes)) == expected


def test_a_comparison_with_a_gap_is_a_gap():
    d = read_csv(text="x,k,g,b,whole\n1.5,1,a,TRUE,1.5\nNaN,,NA,NA,2")
    for compared in (d.x > 1, d.k > 0, d.g == "a", d.b == True):  # noqa: E712
        assert values(compared) == [True, None]
    assert d.whole.dtype == float
    assert values(read_csv(text="g\n4\nNA", colClasses="factor").g == 4) == [True, None]


@pytest.mark.parametrize("marks", [-99, [-99, -9], ["", -99.0, None], "-99"])
def test_a_mark_for_na_may_be_a_number(marks):
    assert values(read_csv(text="x,y\n-99,1\n3,4", na_strings=marks)["x"]) == [None, 3]


def test_a_title_above_the_header_is_skipped_or_named():
    assert list(read_csv(text="Study 1,\n,\nx,y\n1,2\n3,4", skip=1)) == ["x", "y"]
    with pytest.raises(DataError, match="title above the header"):
        read_csv(text="Study 1\nx,y\n1,2\n3,4")
    assert values(read_csv(text="y\na,NA\nb,2\nc,4")["y"]) == [None, 2, 4]
