import numpy as np
import pandas as pd

from rlike.results.base import Fields
from rlike.results.brief import brief
from rlike.results.tables import PrintedFrame, Table, UnnamedVector, Vector

LONG = np.arange(1, 200_001) / 2


def test_a_vector_shows_its_true_ends():
    lines = brief(Vector(LONG)).splitlines()
    assert " [ ... 199,960 of 200,000 values omitted; print() shows more ... ]" in lines
    assert (lines[1].split()[0], lines[-1].split()[-1], lines[-2].split()[-1]) == (
        "0.5",
        "100000.0",
        "199999",
    )


def test_positions_count_the_values_that_are_left_out():
    for line in brief(UnnamedVector(LONG)).splitlines():
        if "omitted" not in line:
            position, value, *_ = line.split()
            assert int(position.strip("[]")) == 2 * float(value)


def test_tables_show_their_ends():
    for kind in (Table, PrintedFrame):
        lines = brief(kind({"a": LONG, "b": -LONG})).splitlines()
        assert lines[11].split() == ["..."] * 3
        assert lines[-2].split() == ["199999", "100000.0", "-100000.0"]
        assert lines[-1] == " [ ... 199,980 of 200,000 rows omitted; print() shows more ... ]"


def test_each_entry_of_a_list_shows_its_ends():
    assert brief(Fields(x=Vector(LONG), y=UnnamedVector(LONG))).count("values omitted") == 2


def test_any_other_long_text_loses_its_middle():
    lines = brief(Fields({f"x{place}": place for place in range(500)})).splitlines()
    assert lines[40] == " [ ... 1,420 of 1,500 lines omitted; print() shows more ... ]"
    assert lines[-1] == "[1] 499"


def test_print_and_short_results_are_whole():
    long, short = Vector(LONG[:1000], pd.RangeIndex(1000)), Vector(LONG[:200])
    brief(long)
    assert len(str(long).split()) == 2000
    assert brief(short) == str(short)
