import pytest

from rlike import datasets


def test_editing_a_frame_leaves_the_next_import_alone():
    from rlike.datasets import cars

    cars.loc[1, "speed"] = -1
    cars.index.name = "edited"
    assert datasets.cars.loc[1, "speed"] == 4
    assert datasets.cars.index.name is None


def test_levels_and_row_names_are_rs():
    assert list(datasets.diamonds["cut"].cat.categories)[1:3] == ["Good", "Very Good"]
    assert datasets.diamonds["cut"].cat.ordered
    assert datasets.mtcars.index[0] == "Mazda RX4"


def test_every_set_loads():
    assert [len(getattr(datasets, name)) >= 6 for name in datasets.__all__] == [True] * 46


def test_unknown_name_lists_the_sets():
    with pytest.raises(AttributeError, match="mtcars"):
        _ = datasets.titanic
