"""The four multivariate tests, and `anova` of models with several responses."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rlike.after.hypotheses.nested import anova, check_comparable, comparison_table
from rlike.dispatch import method
from rlike.engine.design.design import INTERCEPT, Design
from rlike.engine.least_squares.solve import Solution, solve
from rlike.engine.least_squares.triangle import triangle
from rlike.errors import DataError, choose
from rlike.models.lm.several import MultipleModel
from rlike.results.tables import AnovaTable
from rlike.stats.distributions.tails import f_upper

# A test takes the roots, the number of responses p, and the degrees of freedom q of the hypothesis
# and v of the residuals. It returns the statistic, the ratio of sums of squares that the statistic
# stands for, and the two degrees of freedom of that ratio's F.
_Test = Callable[[np.ndarray, int, int, int], tuple[float, float, float, float]]


def _pillai(roots: np.ndarray, p: int, q: int, v: int) -> tuple[float, float, float, float]:
    trace = (roots / (1 + roots)).sum()
    return trace, trace / (1 / (1 + roots)).sum(), p * q, len(roots) * (v - p + len(roots))


def _wilks(roots: np.ndarray, p: int, q: int, v: int) -> tuple[float, float, float, float]:
    """Wilks's lambda, with Rao's (1951) approximation to F."""
    log_ratio = np.log1p(roots).sum()
    power = math.sqrt((p**2 * q**2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1
    denominator = (v - (p - q + 1) / 2) * power - (p * q - 2) / 2
    return math.exp(-log_ratio), math.expm1(log_ratio / power), p * q, denominator


def _hotelling(roots: np.ndarray, p: int, q: int, v: int) -> tuple[float, float, float, float]:
    return roots.sum(), roots.mean(), p * q, len(roots) * (v - p - 1) + 2


def _roy(roots: np.ndarray, p: int, q: int, v: int) -> tuple[float, float, float, float]:
    """Roy's largest root. Its F is an upper bound."""
    return roots[0], roots[0], max(p, q), v - max(p, q) + q


TESTS: dict[str, _Test] = {
    "Pillai": _pillai,
    "Wilks": _wilks,
    "Hotelling-Lawley": _hotelling,
    "Roy": _roy,
}


class MultivariateTest:
    """One of the tests, against the residuals whose cross-products are those of `leftover`."""

    def __init__(self, test: str, leftover: np.ndarray, df_residual: int) -> None:
        self.name, self.df_residual = choose("test", test, TESTS), df_residual
        self.error = solve(triangle(leftover), leftover.shape[1])

    def roots(self, hypothesis: np.ndarray) -> np.ndarray:
        """The eigenvalues of the hypothesis's cross-products against the error's, largest first."""
        if self.error.rank < len(hypothesis) or self.df_residual < len(hypothesis):
            raise DataError(
                f"The residuals of the {len(hypothesis)} responses are collinear, so they cannot "
                "be tested jointly. Is one a combination of the others, or are there too few rows?"
            )
        inverse = self.error.inverse
        return np.asarray(np.linalg.eigvalsh(inverse.T @ hypothesis @ inverse)[::-1])

    def columns(self, hypotheses: list[tuple[np.ndarray, int]]) -> dict[str, np.ndarray]:
        """A row of the table for each pair of cross-products and df. It is NA where df is 0."""
        rows = np.full((len(hypotheses), 5), np.nan)
        for row, (products, df) in zip(rows, hypotheses, strict=True):
            if df:
                roots = self.roots(products)[:df]
                row[:4] = TESTS[self.name](roots, len(products), df, self.df_residual)
        rows[:, 1] *= rows[:, 3] / rows[:, 2]
        rows[:, 4] = f_upper(*rows[:, 1:4].T)
        return dict(zip((self.name, "approx F", "num Df", "den Df", "Pr(>F)"), rows.T, strict=True))

    def of_terms(self, effects: Mapping[str, np.ndarray]) -> tuple[list[str], dict[str, Any]]:
        hypotheses = [(rows.T @ rows, len(rows)) for rows in effects.values()]
        df = [*map(len, effects.values()), self.df_residual]
        return [*effects, "Residuals"], {"Df": df} | self.columns([*hypotheses, (np.eye(0), 0)])


def term_effects(design: Design, solution: Solution, columns: Any = slice(None)) -> dict[str, Any]:
    """The rows of Q'Y for each term that has any. `columns` are those of X in the solution."""
    names, terms = [INTERCEPT, *design.terms.term_labels], design.assign[columns][solution.kept]
    return {names[one]: solution.effects[terms == one] for one in dict.fromkeys(terms.tolist())}


def _comparison(models: list[MultipleModel], test: str) -> dict[str, Any]:
    df = np.array([model.df_residual for model in models])
    errors = np.array([model.solution.leftover.T @ model.solution.leftover for model in models])
    steps, changes = np.diff(df, prepend=df[0]), np.diff(errors, axis=0, prepend=errors[:1])
    largest = models[int(df.argmin())]
    tests = MultivariateTest(test, largest.solution.leftover, largest.df_residual).columns(
        [(np.sign(step) * change, abs(step)) for step, change in zip(steps, changes, strict=True)]
    )
    variances = np.exp(np.linalg.slogdet(errors / df[:, None, None])[1] / len(largest.fits))
    return {"Res.Df": df, "Df": [np.nan, *steps[1:]], "Gen.var.": variances} | tests


@method(anova, MultipleModel)
def _anova(first: MultipleModel, *others: MultipleModel, test: str = "Pillai") -> AnovaTable:
    title = "Analysis of Variance Table"
    if others:
        check_comparable(models := [first, *others], "anova")
        return comparison_table(title, [one.terms for one in models], _comparison(models, test))
    tests = MultivariateTest(test, first.solution.leftover, first.df_residual)
    return AnovaTable.of([title, ""], *tests.of_terms(term_effects(first.design, first.solution)))
