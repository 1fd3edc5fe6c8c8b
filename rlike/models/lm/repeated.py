"""`Anova` of several responses, which may be repeated measures, and its summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rlike.after.hypotheses.term_tests import Anova, TermTests
from rlike.after.hypotheses.wald_terms import wald_effects
from rlike.dispatch import method
from rlike.engine.design.design import INTERCEPT
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.request import Request
from rlike.engine.rows.opening import open_rows
from rlike.errors import ArgumentError, listing
from rlike.generics import summary
from rlike.language.evaluation.namespace import Captured
from rlike.language.formulas.terms import Formula, as_formula
from rlike.models.lm.multivariate import TESTS, MultivariateTest
from rlike.models.lm.several import MultipleModel
from rlike.models.lm.sphericity import Sphericity, in_order_of_responses
from rlike.printing.coefficients import coefficient_table, usual_role
from rlike.results.base import Record
from rlike.results.tables import AnovaTable, Table
from rlike.settings import settings
from rlike.stats.distributions.tails import f_upper


class TermTest(NamedTuple):
    """One term between subjects, on some contrasts among the responses."""

    contrasts: Table  # A row for each response.
    effects: np.ndarray  # A row for each degree of freedom, and a column for each contrast.
    errors: np.ndarray  # A matrix with the same cross-products as the contrasts' residuals.
    df_residual: int

    def multivariate(self, name: str) -> dict[str, float]:
        test = MultivariateTest(name, self.errors, self.df_residual)
        found = test.columns([(self.effects.T @ self.effects, df := len(self.effects))])
        return {"Df": df} | {
            key.replace(test.name, "test stat"): one[0] for key, one in found.items()
        }

    @property
    def _gram(self) -> np.ndarray:
        return np.asarray(self.contrasts.to_numpy().T @ self.contrasts.to_numpy())

    def univariate(self, epsilon: float = 1.0) -> dict[str, float]:
        """The F test that assumes sphericity, with its degrees of freedom times `epsilon`."""
        count = self.errors.shape[1]
        explained, left = (
            np.trace(np.linalg.solve(self._gram, rows.T @ rows))
            for rows in (self.effects, self.errors)
        )
        df = len(self.effects) * count, self.df_residual * count
        with np.errstate(all="ignore"):
            statistic = explained / df[0] / (left / df[1])
        p_value = float(f_upper(statistic, epsilon * df[0], epsilon * df[1]))
        sums = {"Sum Sq": explained, "num Df": df[0], "Error SS": left, "den Df": df[1]}
        return sums | {"F value": statistic, "Pr(>F)": p_value}

    @property
    def sphericity(self) -> Sphericity:
        return Sphericity.of(self.errors.T @ self.errors, self._gram, self.df_residual)

    def corrections(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for name, epsilon in zip(("GG", "HF"), self.sphericity.epsilons(), strict=True):
            p_value = self.univariate(min(epsilon, 1))["Pr(>F)"]
            found |= {f"{name} eps": epsilon, f"Pr(>F[{name}])": p_value}
        return found


class MultivariateAnova(AnovaTable):
    """The result of `Anova` of several responses. Its `summary` has the further tests."""

    _metadata: ClassVar[list[str]] = [*AnovaTable._metadata, "tests", "kind", "is_repeated"]
    tests: dict[str, TermTest]
    kind: str
    is_repeated: bool


def _table(kind: Any, heading: list[str], rows: dict[str, dict[str, float]]) -> Any:
    names = next(iter(rows.values()))
    return kind.of(
        heading, list(rows), {name: [row[name] for row in rows.values()] for name in names}
    )


def _within_terms(
    idata: Any, idesign: Any, contrasts: Any, responses: list[str]
) -> dict[str, Table]:
    """The contrasts among the responses that each term within subjects makes."""
    formula = as_formula(idesign)
    request = Request(Formula(None, formula.right), default_contrasts=tuple(contrasts))
    table = in_order_of_responses(idata, "idata", responses)
    matrix: DesignMatrix = open_rows(request, table, {}, Captured()).in_memory("idata")
    if len(matrix) != len(responses):
        raise ArgumentError(
            f"idata has {len(matrix)} complete rows, but needs one for each of "
            f"{listing(responses)}."
        )
    design, columns = matrix.design, matrix.whole()
    cosines = (scaled := columns / np.linalg.norm(columns, axis=0)).T @ scaled
    if (np.abs(cosines[design.assign != design.assign[:, None]]) > 1e-8).any():
        raise ArgumentError(
            f"The terms of idesign = {formula} overlap. Its variables must be factors, and idata "
            "must have each combination of their levels equally often."
        )
    return {
        ":".join(one.term): Table(columns[:, one.span], responses, design.names[one.span])
        for one in design.blocks
    }


@method(Anova, MultipleModel)
def Manova(
    mod: MultipleModel,
    type: str | int = "II",
    *,
    test_statistic: str = "Pillai",
    singular_ok: bool | None = None,
    idata: Any = None,
    idesign: str | Formula | None = None,
    icontrasts: Sequence[str] = ("contr.sum", "contr.poly"),
) -> MultivariateAnova:
    """`Anova` of several responses: type II or III tests of each term, on all of them at once.

    For repeated measures, `idata` has a row for each response, with its levels of the factors
    within subjects, and `idesign` is their formula. `summary` of the result adds the univariate
    tests, Mauchly's test and the corrections for a lack of sphericity.

    >>> Manova(lm("cbind(mpg, hp) ~ wt + qsec", data=mtcars))["approx F"].round(2)
    [1] 61.48 26.89
    """
    if (is_repeated := idata is not None) != (idesign is not None):
        raise ArgumentError("Repeated measures need both idata and idesign.")
    asked, solution = TermTests.of(mod.fits[0], type, singular_ok), mod.solution
    responses = [str(fit.terms.response) for fit in mod.fits]
    within = {"": Table(np.eye(len(responses)), responses, responses)}
    if is_repeated:
        within = _within_terms(idata, idesign, icontrasts, responses)
    between = wald_effects(
        mod.fits[0],
        asked.kind,
        np.column_stack([fit.estimates for fit in mod.fits]),
        lambda rows: rows @ solution.times_covariance(rows.T),
        is_crossed=is_repeated,
    )
    tests = {}
    for inner, contrasts in within.items():
        for outer, effects in between.items():
            label = ":".join(one for one in (outer, inner) if one not in ("", INTERCEPT))
            explained, errors = (
                rows @ contrasts.to_numpy() for rows in (effects, solution.leftover)
            )
            tests[label or INTERCEPT] = TermTest(contrasts, explained, errors, mod.df_residual)
    name = MultivariateTest(test_statistic, solution.leftover, mod.df_residual).name
    title = f"{_title(asked.kind, is_repeated)} {name} test statistic"
    title += ", with sum-to-zero contrasts" * bool(asked.recoded)
    rows = {label: one.multivariate(name) for label, one in tests.items()}
    table: MultivariateAnova = _table(MultivariateAnova, ["", title], rows)
    table.tests, table.kind, table.is_repeated = tests, asked.kind, is_repeated
    return table


def _title(kind: str, is_repeated: bool) -> str:
    return f"Type {kind}{' Repeated Measures' * is_repeated} MANOVA Tests:"


@dataclass(frozen=True, repr=False, eq=False)
class MultivariateSummary(Record):
    """The result of `summary` of a `Manova`. A part that was not asked for is None."""

    type: str
    repeated: bool
    _tests: dict[str, TermTest]
    multivariate_tests: dict[str, AnovaTable] | None
    univariate_tests: AnovaTable | None
    sphericity_tests: AnovaTable | None
    pval_adjustments: Table | None

    def _lines(self) -> list[str]:
        lines = self._multivariate_lines() if self.multivariate_tests else []
        if self.univariate_tests is not None:
            title = f"Univariate Type {self.type} Repeated-Measures ANOVA Assuming Sphericity"
            lines += ["", title, "", *self.univariate_tests._lines()]
        if self.sphericity_tests is not None:
            lines += ["", "", "Mauchly Tests for Sphericity", "", *self.sphericity_tests._lines()]
        if (table := self.pval_adjustments) is not None:
            lines += ["", "", "Greenhouse-Geisser and Huynh-Feldt Corrections"]
            lines += [" for Departure from Sphericity", ""]
            lines += AnovaTable.of([], table.index, dict(table.iloc[:, :2].items()))._lines()
            lines += ["", *table.iloc[:, 2:]._lines()]
        return lines

    def _multivariate_lines(self) -> list[str]:
        def products(test: TermTest, rows: np.ndarray) -> list[str]:
            names = list(test.contrasts.columns)
            return Table(rows.T @ rows, names, names)._lines()

        lines, first = ["", _title(self.type, self.repeated)], next(iter(self._tests.values()))
        if not self.repeated:
            lines += ["", "Sum of squares and products for error:", *products(first, first.errors)]
        for label, table in (self.multivariate_tests or {}).items():
            test, names = self._tests[label], list(table.columns)
            lines += ["", "-" * 42, " ", f"Term: {label} ", ""]
            if self.repeated:
                lines += [" Response transformation matrix:", *test.contrasts._lines(), ""]
            lines += [
                "Sum of squares and products for the hypothesis:",
                *products(test, test.effects),
            ]
            columns, roles = table.to_numpy().T.tolist(), list(map(usual_role, names))
            lines += ["", f"Multivariate Tests: {label}"]
            lines += coefficient_table(
                list(TESTS), names, columns, roles, settings.digits, missing=""
            )
        return lines


@method(summary, MultivariateAnova)
def _summary(
    table: MultivariateAnova, multivariate: bool = True, univariate: bool | None = None
) -> MultivariateSummary:
    if univariate and not table.is_repeated:
        raise ArgumentError("univariate=True needs idata and idesign. See also summary_aov().")
    tests = {label: table.tests[label] for label in table.index}
    by_term = by_f = sphericity = corrections = None
    if multivariate:
        by_term = {
            label: _table(AnovaTable, [], {name: test.multivariate(name) for name in TESTS})
            for label, test in tests.items()
        }
    if table.is_repeated and univariate is not False:
        by_f = _table(AnovaTable, [], {label: one.univariate() for label, one in tests.items()})
        if testable := {label: one for label, one in tests.items() if one.sphericity.is_testable}:
            names = "Test statistic", "p-value"
            found = {label: one.sphericity.mauchly() for label, one in testable.items()}
            rows = {label: dict(zip(names, one, strict=True)) for label, one in found.items()}
            sphericity = _table(AnovaTable, [], rows)
        if several := {label: one for label, one in tests.items() if one.errors.shape[1] > 1}:
            rows = {label: one.corrections() for label, one in several.items()}
            corrections = Table(_table(AnovaTable, [], rows))
    parts = by_term, by_f, sphericity, corrections
    return MultivariateSummary(table.kind, table.is_repeated, tests, *parts)
