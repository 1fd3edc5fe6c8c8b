"""Fits of some of a generalised model's terms. Each is a fit of its own, by IRLS."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from rlike.after.hypotheses.nested import nested_test
from rlike.engine.design.design import Design
from rlike.engine.design.reduction import WorkingResponse
from rlike.engine.design.selection import selected
from rlike.engine.rows.source import RowSource
from rlike.errors import choose, warn
from rlike.fits.families.family import Family
from rlike.fits.submodels import Key, RankDeviance, TermFits
from rlike.models.glm.irls_fit import IrlsFit
from rlike.models.glm.problem import Control, Problem
from rlike.models.glm.restarts import best_fit


class FittedRankDeviance(RankDeviance):
    """A rank and a deviance, with the fit that they came from, for Rao's test."""

    fit: IrlsFit

    @classmethod
    def of(cls, fit: IrlsFit) -> "FittedRankDeviance":
        score = cls(fit.rank, fit.deviance)
        score.fit = fit
        return score


def score_statistic(source: RowSource, residuals: WorkingResponse, larger: IrlsFit) -> float:
    """Rao's statistic: what a larger design explains of a smaller fit's working residuals."""
    design = larger.design
    solution = source.triangle_on(design, residuals).solve(larger.solution.tolerance)
    return float(solution.sums_of_squares([0, design.intercept])[1][1])


def warn_of_f_test(family: Family) -> None:
    if not family.estimates_dispersion:
        warn(
            f"The dispersion of {family.family} is 1, so an F test does not suit it. "
            'Use test="Chisq", or a quasi family.'
        )


@dataclass(frozen=True)
class DevianceFits(TermFits):
    source: RowSource
    control: Control
    estimate: Callable[[Design], IrlsFit]  # Fits a design as the model was fitted, theta included.
    has_theta: bool
    family: Family | None = None  # Set if the fits keep the theta of a smaller model.

    @cached_property
    def whole(self) -> IrlsFit:
        return self.estimate(self.design)

    def refitting(self) -> TermFits:
        given = (getattr(self, one.name) for one in fields(self))
        return ThetaFits(*given) if self.has_theta else self

    def widened(self, wider: TermFits) -> TermFits:
        assert isinstance(wider, DevianceFits)
        return replace(wider, family=self.whole.family)

    def fit(self, terms: Iterable[Key]) -> FittedRankDeviance:
        chosen = frozenset(terms)
        if len(chosen) == len(self.columns) and not self.family:
            return FittedRankDeviance.of(self.whole)
        return FittedRankDeviance.of(self._fitted(selected(self.design, chosen)))

    def _fitted(self, design: Design) -> IrlsFit:
        problem = Problem(self.source, design, self.family or self.whole.family, self.control)
        fit = best_fit(problem.changed(only_deviance=True))
        if not fit.converged:
            labels = " + ".join(":".join(block.term) or "1" for block in design.blocks)
            warn(f"The fit of ~ {labels} did not converge, so its deviance may be too high.")
        return fit

    @np.errstate(all="ignore")
    def _scaled(self, deviance: float, scale: float) -> float:
        """Minus twice the log-likelihood, up to a constant."""
        if scale or self.whole.family.family != "gaussian":
            return float(np.divide(deviance, scale or self.whole.dispersion))
        return float(self.nobs * np.log(deviance))

    def criterion(self, score: RankDeviance, scale: float, k: float) -> float:
        """As in R, the full model's AIC plus the changes in scaled deviance and in the penalty."""
        whole = self.whole
        if score.deviance == whole.deviance and score.rank == whole.rank:
            return whole.criterion(k)
        change = self._scaled(score.deviance, scale) - self._scaled(whole.deviance, scale)
        return whole.criterion(k) + change + k * (score.rank - whole.rank)

    @np.errstate(all="ignore")
    def change_columns(
        self, scores: list[RankDeviance], scale: float, k: float, test: str
    ) -> dict[str, np.ndarray]:
        test, family = choose("test", test, ("none", "Rao", "LRT", "Chisq", "F")), self.whole.family
        ranks, deviances = np.array(scores, dtype=float).T
        df, signs = np.abs(ranks - ranks[0]), np.sign(ranks[0] - ranks)
        df[0] = signs[0] = np.nan
        columns = {"Df": df, "Deviance": deviances}
        if family.has_likelihood:
            columns["AIC"] = np.array([self.criterion(one, scale, k) for one in scores])
        dispersion = scale or self.whole.dispersion
        if test == "F":
            warn_of_f_test(family)
            larger_df = self.nobs - np.maximum(ranks, ranks[0])
            variances = np.where(signs < 0, deviances, deviances[0]) / larger_df
            gained = np.maximum(signs * (deviances - deviances[0]), 0)
            tests = nested_test(gained, df, variances, larger_df)
            return columns | dict(zip(("F value", "Pr(>F)"), tests, strict=True))
        if test == "none":
            return columns
        if test == "Rao":
            name = "Rao score" if dispersion == 1 else "scaled Rao sc."
            gained = np.array([np.nan, *(self.rao(scores[0], one) for one in scores[1:])])
            gained /= dispersion
        else:
            name = "LRT" if dispersion == 1 else "scaled dev."
            scaled = np.array([self._scaled(one, scale) for one in deviances])
            gained = np.maximum(signs * (scaled - scaled[0]), 0) + 0.0
        return columns | {name: gained, "Pr(>Chi)": nested_test(gained, df)[1]}

    def rao(self, first: RankDeviance, second: RankDeviance) -> float:
        assert isinstance(first, FittedRankDeviance) and isinstance(second, FittedRankDeviance)
        if first.rank == second.rank:
            return 0.0
        small, large = sorted((first.fit, second.fit), key=lambda one: one.rank)
        return score_statistic(self.source, small.working_residuals, large)


class ThetaFits(DevianceFits):
    """Negative binomial fits that each have their own theta. Only their likelihoods compare."""

    def _fitted(self, design: Design) -> IrlsFit:
        return self.estimate(design)

    def widened(self, wider: TermFits) -> TermFits:
        return wider.refitting()

    def criterion(self, score: RankDeviance, scale: float, k: float) -> float:
        assert isinstance(score, FittedRankDeviance)
        return score.fit.criterion(k)

    def change_columns(
        self, scores: list[RankDeviance], scale: float, k: float, test: str
    ) -> dict[str, np.ndarray]:
        df = np.array([np.nan, *(abs(one.rank - scores[0].rank) for one in scores[1:])])
        columns = {"Df": df, "AIC": np.array([self.criterion(one, scale, k) for one in scores])}
        if choose("test", test, ("none", "Chisq")) == "none":
            return columns
        misfits = np.array([self.criterion(one, scale, 0) for one in scores])
        ratios = np.where(df > 0, np.abs(misfits - misfits[0]), np.nan)
        return columns | {"LRT": ratios, "Pr(>Chi)": nested_test(ratios, df)[1]}
