"""Fits of some of a linear model's terms, from its triangle alone."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rlike.errors import choose
from rlike.fits.capabilities import Key, Score, TermFits
from rlike.inference.nested import nested_test
from rlike.linalg.solve import Solution, Triangle


def log_or_minus_infinity(value: float) -> float:
    return math.log(value) if value else -math.inf


@dataclass(frozen=True)
class TriangleFits(TermFits):
    triangle: Triangle
    tolerance: float

    def _solve(self, terms: Iterable[Key]) -> Solution:
        chosen = [column for term in terms for column in self.columns[term]]
        return self.triangle.solve(self.tolerance, chosen)

    def score(self, terms: Iterable[Key]) -> Score:
        solution = self._solve(terms)
        return Score(solution.rank, float(solution.rss[0]) if solution.rank < self.nobs else 0.0)

    def gain(self, before: list[Key], term: Key) -> Score:
        """From the term's own effects, which keep the digits that a difference would lose."""
        solution = self._solve([*before, term])
        effects = solution.effects[
            solution.kept >= len(solution.norms) - len(self.columns[term]), 0
        ]
        return Score(len(effects), effects @ effects)

    def criterion(self, score: Score, scale: float, k: float) -> float:
        """Mallows's Cp, if the variance is known to be `scale`."""
        if scale:
            return score.deviance / scale - self.nobs + k * score.rank
        return self.nobs * log_or_minus_infinity(score.deviance / self.nobs) + k * score.rank

    def change_columns(
        self, scores: list[Score], scale: float, k: float, test: str
    ) -> dict[str, np.ndarray]:
        ranks, rss = np.array(scores, dtype=float).T
        df = np.abs(ranks - ranks[0])
        sums = np.where(df > 0, np.abs(rss - rss[0]), 0)
        df[0] = sums[0] = np.nan
        criterion = np.array([self.criterion(one, scale, k) for one in scores])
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
