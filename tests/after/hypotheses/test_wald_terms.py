import numpy as np
import pytest

from rlike import *
from rlike.after.hypotheses.wald_terms import wald_term_tests
from rlike.datasets import mtcars

CARS = mtcars.astype(dict.fromkeys(["cyl", "gear", "am"], "category"))


@pytest.mark.parametrize("kind", ["II", "III"])
@pytest.mark.parametrize(
    "formula",
    [
        "mpg ~ cyl*am*wt",
        "mpg ~ cyl*gear",
        "mpg ~ cyl/am + poly(hp, 2)*am",
        "mpg ~ wt + I(2*wt) + hp",
    ],
)
def test_with_the_usual_covariance_they_are_the_f_tests_of_sum_contrasts(formula, kind):
    sums = {name: "contr.sum" for name in ("cyl", "gear", "am") if name in formula}
    expected = Anova(lm(formula, CARS, contrasts=sums), kind, singular_ok=True).iloc[:-1]
    labels, tests = wald_term_tests(lm(formula, CARS), kind)
    assert labels == list(expected.index)
    np.testing.assert_array_equal(tests["Df"], expected["Df"])
    np.testing.assert_allclose(tests["Chisq"], expected["F value"] * expected["Df"], rtol=1e-8)
