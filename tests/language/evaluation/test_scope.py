import sys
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


FIT = 'lm("mpg ~ poly(wt, degree)", mtcars).rank - 1'


def run(source):
    scope = {"lm": lm, "mtcars": mtcars, "degree": 1}
    exec(source.replace("FIT", FIT), scope)
    return scope["found"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["return [FIT for degree in (2, 3)]"], [2, 3]),
        (["return [(lambda: FIT)() for degree in (2, 3)]"], [2, 3]),
        (["def fit(): return FIT", "return [fit() for degree in (2, 3)]"], [1, 1]),
        (["degree = 4", "def fit(): return FIT", "return [fit() for degree in (2, 3)]"], [4, 4]),
        (["degree = 2 * len('ab')", "[0 for degree in (2, 3)]", "return (lambda: FIT)()"], 4),
        (["degree = len('ab')", "return [degree for degree in [(lambda: 2)(), FIT]]"], [2, 2]),
    ],
)
def test_a_loop_variable_is_seen_only_within_its_comprehension(lines, expected):
    assert run("\n    ".join(["def outer():", *lines]) + "\nfound = outer()") == expected


def test_a_comprehension_at_the_top_of_a_script():
    assert run("found = [FIT for degree in (2, 3)]") == [2, 3]
    assert run("fit = lambda: FIT\nfound = [fit() for degree in (2, 3)]") == [1, 1]


def test_a_comprehension_that_has_ended_is_refused():
    with pytest.raises(FormulaError, match="env=dict"):
        run("def outer(): return [lambda: FIT for degree in (2, 3)][0]()\nouter()")


@pytest.mark.parametrize("start", ["def outer(degree=4):", "def outer():\n degree = len('four')"])
def test_a_variable_that_a_loop_hides_is_read_or_refused(start):
    source = f"{start}\n def fit(): return FIT\n return [fit() for degree in (2,)]\nfound = outer()"
    if sys.version_info < (3, 12):
        assert run(source) == [4]
    else:
        with pytest.raises(FormulaError, match=r"hides it.*env=dict"):
            run(source)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="Type parameters are new in Python 3.12.")
def test_a_function_with_type_parameters_sees_the_enclosing_one():
    inner = """def fit[T](): return lm("mpg ~ poly(wt, degree, raw = T)", mtcars).rank - 1"""
    assert run(f"def outer(degree):\n {inner}\n return fit()\nfound = outer(3)") == 3
