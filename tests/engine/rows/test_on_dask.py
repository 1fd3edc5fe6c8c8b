import io
import os
import pickle
import time
from unittest import mock

import dask
import dask.dataframe as dd
import distributed
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlike import *
from rlike.datasets import diamonds
from rlike.engine.rows import dask_tasks as tasks
from rlike.engine.rows import quartiles

# Sorted, so that most partitions lack some levels.
DATA = diamonds.iloc[::20].sort_values(["cut", "color"], ignore_index=True).query("x > 0")
DATA = DATA.assign(shade=DATA["color"].astype(str), depth=DATA["depth"].mask(DATA.index % 50 == 0))
MODELS = [
    ("price ~ carat * cut + shade + depth", {}),
    (
        "log(price) ~ poly(carat, 3) + scale(depth) + I((x - mean(x))/sd(x)) + factor(table > 57)",
        {"weights": "round(carat)"},
    ),
    ("price ~ 0 + cut:shade + x + I(2 * x) + offset(z)", {"subset": "cut != 'Good' & y > 4"}),
    (
        "price ~ ns(x, knots = c(5, 6)) + cut(table, 3) + relevel(factor(shade), 'G')",
        {"na_action": na_exclude},
    ),
]
REPORTS = [summary, anova, confint, vcov, AIC, drop1, Anova, lambda fit: update(fit, ". ~ . + y")]


def partitioned(data=DATA):
    """Twelve partitions, one of them empty."""
    pieces = [data.iloc[rows] for rows in np.array_split(np.arange(len(data)), 11)]
    return dd.from_delayed(
        [dask.delayed(piece) for piece in (*pieces[:3], data[:0], *pieces[3:])], data[:0]
    )


def printed(formula, data, **arguments):
    fit = lm(formula, data, **arguments)
    return [str(report(fit)) for report in REPORTS]


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as connected:
        connected.wait_for_workers(2)
        yield connected


@pytest.mark.parametrize(("formula", "arguments"), MODELS)
def test_cluster_prints_what_pandas_prints(client, formula, arguments):
    assert printed(formula, partitioned(), **arguments) == printed(formula, DATA, **arguments)


def test_a_worker_may_end_during_the_fit(client, tmp_path):
    marker = tmp_path / "ended"

    def end_once(partition):
        if len(partition) and partition.index[0] > 1500 and not marker.exists():
            marker.touch()
            os._exit(1)
        return partition

    formula = MODELS[0][0]
    assert printed(formula, partitioned().map_partitions(end_once, meta=DATA[:0])) == printed(
        formula, DATA
    )
    assert marker.exists()


def test_an_error_in_a_worker_is_ours(client):
    with pytest.raises(DataError, match=r"^weights = 1 - carat is negative on the rows"):
        lm("price ~ x", partitioned(), weights="1 - carat")
    with pytest.raises(DataError, match="ZeroDivisionError"):
        lm("price ~ x", partitioned().map_partitions(lambda _: 1 / 0, meta=DATA[:0]))


@pytest.mark.parametrize("on_cluster", [False, True])
@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_shows_only_in_a_terminal(request, on_cluster, is_terminal):
    if on_cluster:
        request.getfixturevalue("client")
    slow = partitioned().map_partitions(
        lambda partition: time.sleep(0.1) or partition, meta=DATA[:0]
    )
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    with mock.patch("sys.stdout", stream), mock.patch.object(tasks, "_QUIET_SECONDS", 0.01):
        lm("price ~ x", slow)
    assert ("% Completed" in stream.getvalue()) == bool(stream.getvalue()) == is_terminal


@pytest.mark.parametrize("levels", [[9, 10, 100], ["09", "10", "100"], ["b", "C", "a"]])
@pytest.mark.parametrize("term", ["g", "factor(g)", "category"])
def test_one_level_in_each_partition(levels, term):
    data = pd.DataFrame({"y": np.arange(9) ** 2, "g": np.repeat(levels, 3)})
    fits = [
        lm(f"y ~ {term}", one.assign(category=one["g"].astype("category")))
        for one in (data, dd.from_pandas(data, npartitions=3))
    ]
    assert str(coef(fits[1])) == str(coef(fits[0]))


def test_selection_and_correlation(capsys):
    def report(data):
        fit = lm("price ~ carat + cut + table + x + z", data)
        print(
            step(fit, "~ . + shade + carat:cut", k=9),
            vif(fit),
            anova(fit, update(fit, ". ~ . - x")),
        )
        print(cor(data["x"], data["price"]), cor(data[["x", "depth", "z"]], use="complete.obs"))
        return capsys.readouterr().out

    assert report(partitioned()) == report(DATA)


def test_results_by_row_are_lazy_and_keep_the_partitions():
    data = partitioned()
    lazy, eager = (lm("price ~ poly(x, 2) + shade + depth", one) for one in (data, DATA))
    pairs = [(function(lazy), function(eager)) for function in (fitted, resid, predict)]
    pairs.append(
        (predict(lazy, data, interval="confidence"), predict(eager, DATA, interval="confidence"))
    )
    pairs.append((predict(eager, data), predict(eager, DATA)))
    for found, expected in pairs:
        assert found.npartitions == 12
        assert found.compute().index.equals(expected.index)
        np.testing.assert_allclose(found.compute(), expected, atol=1e-8)
    assert str(predict(lazy, DATA.head())) == str(predict(eager, DATA.head()))


@pytest.mark.parametrize(
    ("formula", "passes"),
    [
        ("price ~ x * cut + shade", 1),
        ("price ~ poly(x, 4) + I((y - mean(y))/sd(y)) + factor(table)", 2),
    ],
)
def test_few_passes_over_only_the_needed_columns(formula, passes):
    reads = []

    def read(part, columns=None):
        reads.append(columns)
        return DATA.iloc[part::3][columns or DATA.columns]

    with dask.config.set({"tokenize.ensure-deterministic": False}):
        lm(formula, dd.from_map(read, range(3), meta=DATA[:0]))
    assert len(reads) == 3 * passes
    assert not {"carat", "clarity"} & {name for columns in reads for name in columns}


def test_parquet_with_unknown_categories_a_series_of_weights_and_a_pickle(tmp_path):
    dd.from_pandas(DATA, npartitions=5).to_parquet(tmp_path)

    def report(data):
        fit = update(lm("price ~ cut + x", data, weights=data["carat"]), ". ~ . + z")
        return str(summary(pickle.loads(pickle.dumps(fit))))

    assert report(dd.read_parquet(tmp_path)) == report(DATA)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: lm("price ~ ns(x, 3)", d), r"ns\(x, 3\).*Give the knots"),
        (lambda d: lm("price ~ I(x - median(x))", d), r"median\(x\).*all rows"),
        (lambda d: lm("price ~ f(x)", d, env={"f": lambda x: x - x.mean()}), r"f\(x\).*all rows"),
        (lambda d: lm("price ~ x", d, subset="1:10"), "must be a condition"),
        (lambda d: lm("price ~ x", d, weights=DATA["x"]), "Dask Series or text"),
        (lambda d: lm("price ~ karat", d), "Did you mean 'carat'"),
        (lambda d: lm("price ~ x", d, subset="x < 0"), "no rows"),
        (lambda d: hatvalues(lm("price ~ x", d)), r"hatvalues\(\) needs all rows.*sample"),
        (lambda d: plot(lm("price ~ x", d)), "needs all rows"),
        (lambda d: cor(d["x"], d["y"], method="spearman"), "compute"),
        (lambda d: summary(d), "compute"),
    ],
)
def test_what_needs_all_rows_says_so(call, message):
    with pytest.raises(RlikeError, match=message):
        call(partitioned())


@given(
    st.lists(st.sampled_from([0.0, -0.0, 1.0]) | st.floats(-1e300, 1e300), min_size=1),
    st.integers(0, 9),
    st.sampled_from([0, 1, 3, 100]),
)
def test_quartiles_are_exact(values, few, sampled):
    parts = np.array_split(np.array(values), 3)
    sample = [(part[:sampled], 1.0) for part in parts]
    with mock.patch.object(quartiles, "FEW_ENOUGH", few):
        found = quartiles.exact_quartiles(
            len(values), lambda function, merge: merge(list(map(function, parts))), sample
        )
    assert found.tolist() == quantile(pd.Series(values)).tolist()
