from concurrent.futures import ThreadPoolExecutor

import pytest

from rlike import *
from rlike.datasets import mtcars

degree = 1


def consume(fits):
    degree = 5  # noqa: F841
    return [fit.rank for fit in fits]


def test_a_generator_sees_where_it_was_written():
    degree = 3  # noqa: F841
    assert consume(lm("mpg ~ poly(wt, degree)", mtcars) for _ in "a") == [4]


def test_a_generator_sees_the_module_when_its_function_has_no_such_name():
    assert consume(lm("mpg ~ poly(wt, degree)", mtcars) for _ in "a") == [2]


def test_an_inner_function_sees_the_outer_ones_variables():
    degree = 3  # noqa: F841

    def fit(_):
        return lm("mpg ~ poly(wt, degree)", mtcars)

    assert consume(map(fit, "a")) == [4]
    with ThreadPoolExecutor(1) as pool, pytest.raises(FormulaError, match="env=dict"):
        pool.submit(fit, "a").result()


def fits_to_come(degree):
    return (lm("mpg ~ poly(wt, degree)", mtcars) for _ in "a")


def test_a_global_does_not_stand_in_for_the_variable_of_a_function_that_returned():
    with pytest.raises(FormulaError, match=r"'degree' is a variable of fits_to_come\(\)"):
        consume(fits_to_come(3))


@pytest.mark.parametrize("term", ["na.omit(wt)", "sigma", "quantile$wt", "coef(wt)"])
def test_rlikes_functions_are_not_the_users(term):
    with pytest.raises(FormulaError, match=r"cannot be used inside a formula|is not in data"):
        lm(f"mpg ~ {term}", mtcars)
