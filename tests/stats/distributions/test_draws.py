import multiprocessing
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

import rlike
from rlike import *
from rlike.datasets import cars, mtcars


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("gamma", {"shape": 0.4, "rate": 3}),
        ("beta", {"shape1": 2, "shape2": 5}),
        ("beta", {"shape1": 2, "shape2": 5, "ncp": 3}),
        ("chisq", {"df": 3}),
        ("chisq", {"df": 3, "ncp": 2}),
        ("t", {"df": 4, "ncp": 1}),
        ("t", {"df": np.inf}),
        ("f", {"df1": 3, "df2": 9, "ncp": 2}),
        ("binom", {"size": 10**7, "prob": 0.6}),
        ("pois", {"lambda_": 10**7}),
        ("geom", {"prob": 1e-6}),
        ("nbinom", {"size": 2.5, "prob": 1e-6}),
        ("nbinom", {"size": 2.5, "mu": 1e6}),
        ("nbinom", {"size": np.inf, "mu": 1e6}),
        ("hyper", {"m": 10**5, "n": 10**6, "k": 5 * 10**5}),
    ],
)
def test_draws_that_are_not_rs_follow_their_distribution_and_the_seed(name, parameters):
    set_seed(1)
    values = getattr(rlike, f"r{name}")(3000, **parameters)
    levels = np.asarray(getattr(rlike, f"p{name}")(values, **parameters))
    assert scipy.stats.kstest(levels, "uniform").pvalue > 0.001
    set_seed(1)
    assert (getattr(rlike, f"r{name}")(3000, **parameters) == values).all()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 400), st.integers(0, 400), st.integers(-(2**31) + 1, 2**31 - 1))
def test_the_stream_does_not_depend_on_how_it_is_cut(first, second, seed):
    weights = np.arange(300.0)
    for draw in (runif, rnorm, rexp, lambda n: sample(300, n, True, weights)):
        set_seed(seed)
        pieces = [*draw(first), *draw(second)]
        set_seed(seed)
        assert pieces == [*draw(first + second)]


@pytest.mark.parametrize("count", [1, 2, 255, 513, 4097, 70_000])
def test_a_permutation_has_each_value_once(count):
    assert np.array_equal(np.sort(sample(count)), np.arange(1, count + 1))


def test_draws_go_into_a_frame_by_position():
    set_seed(1)
    shuffled = cars.assign(dist=sample(cars["dist"]), noise=cars["speed"] + rnorm(50))
    assert sorted(shuffled["dist"]) == sorted(cars["dist"]) != list(shuffled["dist"])
    assert (shuffled["dist"] != cars["dist"]).any()
    assert shuffled.notna().all().all()
    assert mtcars.assign(u=runif(32))["u"].notna().all()
    assert pl.DataFrame({"u": runif(3)}).shape == (3, 1)


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series(pd.date_range("2020-01-01", periods=3, tz="Asia/Tokyo")),
        pd.Series(pd.Categorical(["b", "a", "b"], ["b", "c", "a"], ordered=True)),
    ],
)
def test_sample_keeps_the_type(column):
    drawn = pd.Series(pickle.loads(pickle.dumps(sample(column))))
    pd.testing.assert_series_equal(
        drawn.sort_values(ignore_index=True), column.sort_values(ignore_index=True)
    )


def test_a_list_of_one_number_is_not_a_range():
    assert list(sample([7])) == [7]


def test_threads_never_get_the_same_numbers():
    set_seed(2)
    with ThreadPoolExecutor(4) as pool:
        drawn = np.concatenate(list(pool.map(runif, [500] * 40)))
    set_seed(2)
    assert np.array_equal(np.sort(drawn), np.sort(runif(20_000)))


def test_a_range_is_not_listed():
    set_seed(1)
    drawn = sample(range(10, 10**12, 2), 3)
    set_seed(1)
    assert list(drawn) == list(8 + 2 * sample((10**12 - 10) // 2, 3))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_does_not_repeat_its_parents_numbers():
    set_seed(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert (pool.apply(runif, [5]) != runif(5)).all()


def test_one_draw_works_as_a_number():
    values = np.zeros(2)
    set_seed(1)
    values[0] = drawn = rnorm(1)
    assert f"{drawn:.3f}" == f"{values[0]:.3f}" == "-0.626"


def test_a_missing_parameter_gives_a_missing_draw():
    assert np.isnan(rpois(3, [1, None, 2])).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rnorm(-1), "n must be a count"),
        (lambda: rnorm(1e12), "at most"),
        (lambda: rnorm(3, sd=-1), "sd must not be negative"),
        (lambda: rbinom(3, 2.5, 0.5), "size must be a count"),
        (lambda: rgamma(3, 1, rate=2, scale=2), "not both"),
        (lambda: mvrnorm(3, [0, 0], [[1, 2], [2, 1]]), "negative eigenvalue"),
        (lambda: mvrnorm(3, [0, 0], [[1, 0], [0.5, 1]]), "not symmetric"),
        (lambda: mvrnorm(3, [0], np.eye(2)), "not 2 x 2"),
        (lambda: mvrnorm(3, {"wt": 0, "mpg": 0}, cov(mtcars[["wt", "hp"]])), "labels"),
        (lambda: sample(3, 4), "replace=True"),
        (lambda: sample(3, 2, prob=[1, 0, 0]), "from 1"),
        (lambda: sample(3, prob=[1, 1]), "2 weights, for 3"),
        (lambda: sample(cars), "one column"),
        (lambda: set_seed(2**40), "seed"),
        (lambda: simulate(cars), "DataFrame"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(RlikeError, match=message):
        call()


def test_exponentials_are_the_same_at_once_as_a_few_at_a_time():
    set_seed(3)
    at_once = np.append(rexp(60_000), runif(1))
    set_seed(3)
    assert at_once.tolist() == np.concatenate([*(rexp(60) for _ in range(1000)), runif(1)]).tolist()


def test_multivariate_draws_match_means_to_covariances_by_name():
    columns = mtcars[["wt", "hp"]]
    drawn = mvrnorm(32, columns.mean(), columns.cov().iloc[::-1, ::-1], empirical=True)
    joined = mtcars.assign(wt=drawn["wt"], hp=drawn["hp"])[["wt", "hp"]]
    np.testing.assert_allclose(
        [joined.mean(), *joined.cov().values], [columns.mean(), *columns.cov().values]
    )
