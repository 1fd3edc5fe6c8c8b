import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.engine.rows import dask_tasks

WHOLE = pd.DataFrame(np.sin(np.arange(400.0) ** 2).reshape(-1, 2), columns=["x", "y"]).assign(
    x=lambda d: d.x.mask(d.index == 5), w=np.arange(1.0, 201), a=1.0, b=2.0, note="PRIVATE"
)


def stored(frame, path):
    """Small files, which Dask joins into partitions whose labels repeat."""
    dd.from_pandas(frame, 10).to_parquet(path, write_index=False)
    return dd.read_parquet(path)


@pytest.mark.parametrize("subset", [None, "w > 30"])
def test_results_by_row_line_up_with_the_frame(tmp_path, subset):
    data = stored(WHOLE, tmp_path)
    fit, expected = (lm("y ~ x", one, subset=subset) for one in (data, WHOLE))
    errors = resid(expected).reindex(WHOLE.index)
    assert_allclose(resid(fit).compute(), errors)
    assert_allclose((data.y - fitted(fit)).compute(), errors)
    assert_allclose(data.assign(e=resid(fit))[["a", "e"]].compute().e, errors)
    assert_allclose((data.w * predict(fit, data)).compute(), WHOLE.w * predict(expected, WHOLE))


def test_a_column_of_another_collection_is_matched_exactly_or_refused(tmp_path):
    data, other = dd.from_pandas(WHOLE[["x", "y"]], 4), dd.from_pandas(WHOLE[["w"]], 3)
    assert_allclose(coef(lm("y ~ x", data, weights=other.w)), coef(lm("y ~ x", WHOLE, weights="w")))
    assert_allclose(cor(data.y, other.w), cor(WHOLE.y, WHOLE.w))
    with pytest.raises(DataError, match="does not match"):
        lm("y ~ x", data, weights=dd.from_pandas(WHOLE.w.drop(9), 3))
    data = stored(WHOLE[["x", "y"]], tmp_path / "a")
    others = stored(WHOLE[["w"]][5:], tmp_path / "b"), data.assign(w=1).shuffle("y"), other
    for other in others:
        with pytest.raises(DataError, match="another Dask collection"):
            lm("y ~ x", data, weights=other.w)
        with pytest.raises(DataError, match="another Dask collection"):
            cor(data.y, other.w)


@pytest.mark.parametrize("held", [stored, lambda frame, _: dd.from_pandas(frame, 7)])
def test_arguments_made_of_the_frames_own_columns_line_up(tmp_path, held):
    def report(data):
        fit = lm("y ~ x", data, weights=data.w / data.w.mean(), offset=data.b, subset=data.w > 9)
        fit = update(update(fit, ". ~ . + w"), weights=data.w**2)
        errors = dask.compute(data.y - fitted(fit))[0].dropna()
        return [*coef(fit), *errors, cor(data.y, data.w * 2)]

    assert_allclose(report(held(WHOLE, tmp_path)), report(WHOLE))


def test_a_series_of_weights_makes_dask_read_no_further_column():
    reads = set()

    def read(part, columns=None):
        reads.update(columns or WHOLE.columns)
        return WHOLE.iloc[part::3][columns or WHOLE.columns]

    with dask.config.set({"tokenize.ensure-deterministic": False}):
        data = dd.from_map(read, range(3), meta=WHOLE[:0])
        lm("y ~ x", data, weights=data.w)
    assert reads == {"x", "y", "w"}


@pytest.mark.parametrize("n", [0, 3, 70, 999, -150])
@pytest.mark.parametrize("end", [head, tail])
def test_the_ends_see_all_partitions(end, n):
    assert str(end(dd.from_pandas(WHOLE, 7), n)) == str(end(WHOLE, n))


def test_an_array_as_long_as_each_partition_is_not_recycled():
    with pytest.raises(DataError, match="'z' must come from the frame's columns"):
        lm("y ~ z", dd.from_pandas(WHOLE, 4), env={"z": np.arange(50)})


def test_na_fail_sees_all_partitions():
    with pytest.raises(DataError, match="'x'"):
        na_fail(dd.from_pandas(WHOLE[::-1].reset_index(drop=True), 7))


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ . - note"])
@pytest.mark.parametrize(
    "held", [lambda d: d, lambda d: d.persist(), lambda d: d.map_partitions(lambda part: part)]
)
def test_a_pickle_holds_no_unused_column(formula, held):
    fit = lm(formula, held(dd.from_pandas(WHOLE, 3)))
    assert b"PRIVATE" not in (pickled := pickle.dumps(fit))
    assert str(summary(pickle.loads(pickled))) == str(summary(fit))


def test_a_pickle_of_a_fit_to_files_holds_no_rows(tmp_path):
    assert WHOLE.y[7].tobytes() not in pickle.dumps(lm("y ~ x", stored(WHOLE, tmp_path)))


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ poly(w, 2) + x", "y ~ . - note"])
def test_a_pickle_holds_no_row_outside_the_subset(formula):
    fit = lm(formula, dd.from_pandas(WHOLE, 3), subset="w > mean(w)")
    assert WHOLE.y[7].tobytes() not in pickle.dumps(fit)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(fit))))
    assert str(summary(copy)) == str(summary(fit))
    assert str(emmeans(copy, "x")) == str(emmeans(fit, "x"))
    assert nobs(update(copy, data=WHOLE)) == nobs(fit)
    with pytest.raises(DataError, match="only the subset"):
        update(copy, subset=None)


@pytest.mark.parametrize("is_large", [False, True])
def test_a_pickle_holds_no_unused_column_of_a_joined_table(tmp_path, monkeypatch, is_large):
    monkeypatch.setattr(dask_tasks, "_MOST_PICKLED_ROWS", 10 if is_large else 1000)
    table = pd.DataFrame({"a": [1.0], "size": [2.0], "owner": ["CONFIDENTIAL"]})
    files = stored(WHOLE, tmp_path).map_partitions(lambda part: part)
    joined = files.merge(table, on="a")
    fit = lm("y ~ I(x * size)", joined if is_large else joined.map_partitions(lambda part: part))
    assert (WHOLE.y[7].tobytes() in pickle.dumps(fit)) != is_large
    assert b"CONFIDENTIAL" not in (pickled := pickle.dumps(fit))
    assert str(summary(update(pickle.loads(pickled)))) == str(summary(fit))


@pytest.mark.parametrize(
    ("join", "formula"),
    [
        (lambda d, t: d.merge(t, on="a").map_partitions(lambda part: part), "y ~ I(x * size)"),
        (lambda d, t: d.map_partitions(lambda part: part.merge(t, on="a")), "y ~ I(x * size)"),
        (lambda d, t: d.merge(t, on="a").query("owner != ''"), "y ~ I(x * size)"),
        (lambda d, t: d.merge(t, on="a"), "y ~ I(x * size) - owner"),
    ],
)
def test_a_large_fit_whose_tasks_hold_an_unused_column_is_not_pickled(
    tmp_path, monkeypatch, join, formula
):
    monkeypatch.setattr(dask_tasks, "_MOST_PICKLED_ROWS", 10)
    table = pd.DataFrame({"a": [1.0], "size": [2.0], "owner": ["CONFIDENTIAL"]})
    joined = join(stored(WHOLE, tmp_path / "files"), table)
    with pytest.raises(RlikeError, match=r"'owner'.*to_parquet"):
        pickle.dumps(fit := lm(formula, joined))
    joined.to_parquet(tmp_path / "joined")
    pickled = pickle.dumps(lm(formula, dd.read_parquet(tmp_path / "joined")))
    assert b"CONFIDENTIAL" not in pickled
    assert_allclose(coef(pickle.loads(pickled)), coef(fit))


@pytest.mark.parametrize(
    "fit",
    [
        lambda d: lm("y ~ x", d, subset="flag != TRUE"),
        lambda d: lm("y ~ I(flag %in% 1)", d),
        lambda d: lm("y ~ I(dose)", d),
        lambda d: lm("y ~ ifelse(x > 0, dose, 0)", d),
        lambda d: lmer("y ~ x + (0 + dose | g)", d),
    ],
)
def test_objects_that_dask_made_into_text_are_noticed_inside_terms(fit):
    objects = {"flag": (WHOLE.y > 0).astype(object).where(WHOLE.w > 1), "g": WHOLE.w % 10}
    whole = WHOLE.assign(dose=(WHOLE.w % 3).astype(object), **objects)
    with pytest.raises(RlikeError, match="is text"):
        fit(dd.from_pandas(whole, 2))
    mended = lm("y ~ x", dd.from_pandas(whole, 2), subset="as.logical(flag) != TRUE")
    assert nobs(mended) == nobs(lm("y ~ x", whole, subset="flag != TRUE"))


def test_the_quartiles_of_many_sorted_rows_take_one_pass():
    x = np.random.default_rng(0).normal(size=300_000)
    whole, reads = pd.DataFrame({"x": x, "y": x + np.linspace(0, 9, len(x)) ** 2}), []
    counted = dd.from_pandas(whole, 3).map_partitions(
        lambda part: reads.append(1) or part, meta=whole[:0]
    )
    lines = str(summary(lm("y ~ x", counted))).splitlines()
    assert len(reads) == 2 * 3
    assert lines[3:] == str(summary(lm("y ~ x", whole))).splitlines()[3:]
