"""Fits of some of a linear model's terms, from its triangle alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlike.after.hypotheses.nested import nested_test
from rlike.engine.least_squares.solve import Solution, Triangle, solve
from rlike.engine.least_squares.triangle import column_norms, divided, triangle
from rlike.errors import choose
from rlike.fits.submodels import Key, RankDeviance, TermFits
from rlike.numerics.statistics import log_or_minus_infinity


@dataclass(frozen=True)
class TriangleFits(TermFits):
    """Models of some of the terms, solved from the whole model's triangle."""

    triangle: Triangle
    tolerance: float

    def _columns(self, terms: Iterable[Key]) -> np.ndarray:
        spans = [self.columns[term] for term in terms]
        return np.concatenate([np.arange(0), *(np.arange(one.start, one.stop) for one in spans)])

    def _rank_deviance(self, rank: int, rss: float) -> RankDeviance:
        return RankDeviance(rank, float(rss) if rank < self.nobs else 0.0)

    @cached_property
    def _whole(self) -> Solution:
        return self.triangle.solve(self.tolerance, np.arange(self.design.width))

    def fit(self, terms: Iterable[Key]) -> RankDeviance:
        terms = list(terms)
        is_whole = terms == list(self.columns)
        fit = self._whole if is_whole else self.triangle.solve(self.tolerance, self._columns(terms))
        return self._rank_deviance(fit.rank, fit.rss[0])

    def deletions(self, terms: Iterable[Key]) -> list[RankDeviance]:
        """Without aliasing, what a term explains follows from its estimates and their errors."""
        whole = self._whole
        if whole.aliased.size or self.design.absorbed:
            return super().deletions(terms)
        estimates, models = whole.estimates, []
        for span in map(self.columns.__getitem__, terms):
            own = slice(span.start, span.stop)
            if len(span) == 1:
                effects = estimates[own] / whole.unit_errors[own]
            else:
                root = triangle(whole.inverse[own].T)
                effects = divided(root, estimates[own], transposed=True)
            models.append(
                self._rank_deviance(whole.rank - len(span), whole.rss[0] + effects @ effects)
            )
        return models

    def additions(self, base: list[Key], terms: Iterable[Key]) -> list[RankDeviance]:
        """The base is projected out once, and each term is fitted to what that leaves."""
        if self.design.absorbed:
            return super().additions(base, terms)
        columns, rows = self._columns(base), self.triangle.rows
        joint = solve(triangle(np.hstack([rows[:, columns], rows])), len(columns), self.tolerance)
        norms, models = column_norms(rows), []
        for span in map(self.columns.__getitem__, terms):
            left = triangle(joint.leftover[:, [*span, -1]])
            added = solve(left, len(span), self.tolerance, norms[span.start : span.stop])
            models.append(self._rank_deviance(joint.rank + added.rank, added.rss[0]))
        return models

    def gain(self, before: list[Key], term: Key) -> RankDeviance:
        """What a term adds, from its own effects. A difference of two fits would lose digits."""
        columns = self._columns([*before, term])
        start = len(columns) - len(self.columns[term])
        ranks, sums = self.triangle.solve(self.tolerance, columns).sums_of_squares([0, start])
        return RankDeviance(int(ranks[1]), float(sums[1]))

    def criterion(self, model: RankDeviance, scale: float, k: float) -> float:
        """AIC, or Mallows's Cp if the variance is known to be `scale`."""
        if scale:
            return model.deviance / scale - self.nobs + k * model.rank
        return self.nobs * log_or_minus_infinity(model.deviance / self.nobs) + k * model.rank

    def change_columns(
        self, models: list[RankDeviance], scale: float, k: float, test: str
    ) -> dict[str, np.ndarray]:
        ranks, rss = np.array(models, dtype=float).T
        df = np.abs(ranks - ranks[0])
        sums = np.where(df > 0, np.abs(rss - rss[0]), 0)
        df[0] = sums[0] = np.nan
        criterion = np.array([self.criterion(one, scale, k) for one in models])
        columns = {"Df": df, "Sum of Sq": sums, "RSS": rss, "Cp" if scale else "AIC": criterion}
        test = choose("test", test, ("none", "F", "Chisq"))
        with np.errstate(all="ignore"):
            if test == "F":
                larger_df = self.nobs - np.maximum(ranks, ranks[0])
                tests = nested_test(sums, df, np.minimum(rss, rss[0]) / larger_df, larger_df)
                columns |= dict(zip(("F value", "Pr(>F)"), tests, strict=True))
            elif test == "Chisq":
                gained = sums / scale if scale else self.nobs * np.abs(np.log(rss / rss[0]))
                columns["Pr(>Chi)"] = nested_test(gained, df)[1]
        return columns
