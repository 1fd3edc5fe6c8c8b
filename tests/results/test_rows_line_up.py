"""Every result by row lands on its own rows, whatever the labels of its input and of the frame.

The calls are those in the public functions' own examples, which every function must have. So a new
function is tested here as soon as it is public.
"""

import contextlib
import doctest
import inspect
import io
import re
import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlike
from rlike import *
from rlike.fits.fit import Fit
from rlike.results.base import Record
from rlike.results.tables import Table

PUBLIC = {name: one for name, one in vars(rlike).items() if inspect.isfunction(one)}
PUBLIC = {name: one for name, one in PUBLIC.items() if not name.startswith("_")}
# These make data, not columns to add to data. Without labels, their rows count from 1.
MAKE_DATA = {"as_data_frame", "augment", "data_frame", "model_frame", "na_fail"}
# The rows of their matrices are variables or hypotheses.
NOT_BY_ROW = {"cov2cor", "linearHypothesis", "mvrnorm"}
LABELS = {
    "from 0": lambda size: pd.RangeIndex(size),
    "from 1": lambda size: pd.RangeIndex(1, size + 1),
    "shuffled": lambda size: pd.Index(np.roll(np.random.default_rng(size).permutation(size), 1)),
    "filtered": lambda size: pd.RangeIndex(2 * size)[1::2],
}


def example_calls(name):
    """The arguments and results of a function's calls in its own example."""
    function, calls = PUBLIC[name], []

    def spy(*arguments, **options):
        calls.append((arguments, options, function(*arguments, **options)))
        return calls[-1][-1]

    scope = {"np": np, "pd": pd} | vars(rlike) | {"spy": spy}
    examples = doctest.DocTestParser().get_examples(function.__doc__)
    source = "".join(one.source for one in examples)
    scope |= {one: getattr(rlike.datasets, one) for one in dir(rlike.datasets) if one in source}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(RlikeError):
        exec(re.sub(rf"(?<![\w.]){name}\(", "spy(", source), scope)
    return calls


def height(argument):
    if isinstance(argument, Fit):
        return None if argument.data is None else height(argument.data)
    if isinstance(argument, Mapping):
        return next(map(height, argument.values()), None)
    is_column = isinstance(argument, list | np.ndarray | pd.Series | pd.DataFrame)
    is_special = isinstance(argument, Table) and type(argument) is not Table  # Counts, or means.
    return len(argument) if is_column and not is_special else None


def parts_by_row(result, size):
    """The vectors and tables in a result that have `size` rows."""
    parts = {"": result}
    if isinstance(result, dict):
        parts = result
    elif isinstance(result, Record):
        parts = {}
        for field in result._fields or vars(result):
            with contextlib.suppress(RlikeError):
                parts[field] = getattr(result, field)
    kinds = np.ndarray, pd.Series, pd.DataFrame, pd.api.extensions.ExtensionArray
    return {
        field: one
        for field, one in parts.items()
        if isinstance(one, kinds) and one.shape[:1] == (size,) and field != "data"
        if not field.startswith("_")
    }


def on_labels(argument, size, index):
    """An argument of `size` rows under other labels, or under none."""
    if height(argument) != size:
        return argument
    if isinstance(argument, Fit):
        return update(argument, data=on_labels(argument.data, size, index))
    if isinstance(argument, Mapping):
        return {key: on_labels(one, size, index) for key, one in argument.items()}
    if np.ndim(argument) == 2:
        if index is not None:
            return pd.DataFrame(argument).set_axis(index)
        is_frame = isinstance(argument, pd.DataFrame)
        return {key: one.array for key, one in argument.items()} if is_frame else argument
    column = pd.Series(getattr(argument, "array", argument), index)
    return column.array if index is None else column


def assigned(part, index):
    frame = pd.DataFrame(index=index)
    frame["new" if part.ndim == 1 else [f"new{j}" for j in range(part.shape[1])]] = part
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def check(call, size, indexes):
    """`call` takes the labels of its input, or None."""

    def parts(index):
        set_seed(1)
        return parts_by_row(call(index), size)

    reference = pd.Index([f"row {number}" for number in range(size)])
    labelled = {
        field: assigned(one, reference)
        for field, one in parts(reference).items()
        if not isinstance(one, pd.Series | pd.DataFrame) or one.index.equals(reference)
    }
    bare = parts(None)
    for index in indexes:
        own = parts(index)
        for field, expected in labelled.items():
            assert assigned(own[field], index) == expected, field
            if field != "model":
                assert assigned(bare[field], index) == expected, field
            if isinstance(own[field], pd.Series | pd.DataFrame):
                assert assigned(own[field], index[::-1]) == expected[::-1], field
    return labelled


def made_up_labels(result, size):
    """The parts whose labels only count, though the input's were text."""
    return [
        field
        for field, one in parts_by_row(result, size).items()
        if isinstance(getattr(one, "index", None), pd.RangeIndex)
    ]


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - MAKE_DATA - NOT_BY_ROW))
def test_the_results_of_every_example_land_on_their_rows(name):
    warnings.simplefilter("ignore")
    for arguments, options, result in example_calls(name):
        for size in {*map(height, [*arguments, *options.values()])} - {None, 0, 1}:
            if parts_by_row(result, size):

                def call(index, arguments=arguments, options=options, size=size):
                    named = {key: on_labels(one, size, index) for key, one in options.items()}
                    return PUBLIC[name](*(on_labels(x, size, index) for x in arguments), **named)

                assert not made_up_labels(call(pd.Index(map(str, range(size)))), size)
                check(call, size, [make(size) for make in LABELS.values()])


AFTER_A_FIT = {
    "fitted": lambda fit, data: fitted(fit),
    "resid": lambda fit, data: resid(fit),
    "predict": lambda fit, data: predict(fit),
    "predict new": lambda fit, data: predict(fit, data),
    "simulate": lambda fit, data: simulate(fit, 2),
    "hatvalues": lambda fit, data: hatvalues(fit),
    "model_matrix": lambda fit, data: model_matrix(fit),
}
MODELS = [name for name, one in PUBLIC.items() if "formula" in inspect.signature(one).parameters]


@pytest.mark.parametrize("name", MODELS)
def test_so_do_those_that_follow_every_model(name):
    warnings.simplefilter("ignore")
    for *_, model in example_calls(name)[:1]:
        if isinstance(model, Fit) and (size := height(model)):

            def call(index, model=model, size=size):
                data, results = on_labels(model.data, size, index), {}
                fit = update(model, data=data)
                for field, use in AFTER_A_FIT.items():
                    with contextlib.suppress(RlikeError):  # It does not apply to this model.
                        results[field] = use(fit, data)
                return results

            assert not made_up_labels(call(pd.Index(map(str, range(size)))), size)
            check(call, size, [LABELS["shuffled"](size)])


SIZE = 14
COLUMNS = {
    "x": np.sin(np.arange(SIZE)) + 2,
    "y": np.cos(np.arange(SIZE) * 2.0) + 3,
    "k": np.arange(SIZE) % 2,
    "gappy": np.where(np.arange(SIZE) == 3, np.nan, np.arange(SIZE) ** 0.5),
}
# Options that the examples do not show.
CALLS = [
    lambda d: predict(lm("y ~ x", d), d, interval="prediction", se_fit=True),
    lambda d: predict(lm("y ~ x", d), se_fit=True),
    lambda d: predict(lm("y ~ x + k", d), type="terms"),
    lambda d: predict(glm("k ~ x", binomial, d), d, type="response", se_fit=True),
    lambda d: predict(lm("cbind(y, x) ~ k", d), d),
    lambda d: resid(lm("y ~ gappy", d, na_action=na_exclude)),
    lambda d: resid(glm("k ~ x", binomial, d), "partial"),
    lambda d: cooks_distance(lm("y ~ x", d, weights="k + 1")),
    lambda d: lm("y ~ x", d, weights="k + 1", offset="k"),
    lambda d: simulate(glm("factor(k) ~ x", binomial, d), 2),
    lambda d: simulate(glm("cbind(k, 2 - k) ~ x", binomial, d)),
    lambda d: model_matrix("~ x * factor(k)", d),
    lambda d: qqnorm(d["x"], plot_it=False),
    lambda d: pnorm(scale(d["x"])),
    lambda d: dpois(d["k"], d["x"]),
    lambda d: ecdf(d["x"])(d["y"]),
    lambda d: ifelse(d["k"] == 1, d["x"], d["gappy"]),
    lambda d: cov_wt({"x": d["x"]}, d["y"]),
    lambda d: cbind(a=d["x"], b=d["k"]),
    lambda d: scale(d),
    lambda d: head(factor(d["k"]), SIZE),
    lambda d: na_omit(d["x"]),
]


@pytest.mark.parametrize("use", CALLS)
@settings(max_examples=3)
@given(
    st.lists(st.integers(0, 2 * SIZE), min_size=SIZE, max_size=SIZE, unique=True),
    st.sampled_from([dict, pl.DataFrame]),
)
def test_any_labels_and_any_container(use, labels, container):
    def call(index):
        return use(container(COLUMNS) if index is None else pd.DataFrame(COLUMNS, index))

    assert check(call, SIZE, [pd.Index(labels)])


def test_fields_without_labels_join_by_position():
    x = np.array([1.0, 2, 2, 3, 5, 8, 30])
    bins, test = rlike.hist(x, plot=False), rlike.t_test(x)
    curve, boxes = rlike.density(x, n=8), rlike.boxplot(x, x, plot=False)
    for field in (bins.counts, bins.mids, curve.x, curve.y, boxes.n, boxes.names, test.conf_int):
        frame = pd.DataFrame(index=range(1, len(field) + 1)).assign(field=field)
        assert list(frame["field"]) == list(field)
    results = pd.DataFrame({"low": [0.0], "high": [0.0]})
    results.loc[0] = test.conf_int
    assert list(results.loc[0]) == list(test.conf_int)
