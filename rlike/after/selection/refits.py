"""Comparing terms by refitting, for any model that can maximise its likelihood on a design."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rlike.after.hypotheses.nested import nested_test
from rlike.engine.design.design import Design
from rlike.engine.design.request import Request
from rlike.engine.design.selection import selected
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, choose
from rlike.fits.submodels import Key, RankDeviance, Submodels, TermFits
from rlike.language.formulas.terms import Terms


@dataclass(frozen=True)
class LikelihoodFits(TermFits):
    """The rank counts all parameters, and the deviance is minus twice the log-likelihood."""

    refit: Callable[[Design], RankDeviance]

    def fit(self, terms: Iterable[Key]) -> RankDeviance:
        chosen = frozenset(terms)
        is_whole = len(chosen) == len(self.columns)
        return self.refit(self.design if is_whole else selected(self.design, chosen))

    def criterion(self, model: RankDeviance, scale: float, k: float) -> float:
        if scale:
            raise ArgumentError("scale= is a known variance, which this model does not have.")
        return model.deviance + k * model.rank

    def change_columns(
        self, models: list[RankDeviance], scale: float, k: float, test: str
    ) -> dict[str, np.ndarray]:
        ranks, deviances = np.array(models, dtype=float).T
        df = np.abs(ranks - ranks[0])
        df[0] = np.nan
        columns = {"Df": df, "AIC": np.array([self.criterion(one, scale, k) for one in models])}
        if choose("test", test, ("none", "Chisq", "LRT")) == "none":
            return columns
        ratios = np.where(df == 0, 0, np.abs(deviances - deviances[0]))
        ratios[0] = np.nan
        return columns | {"LRT": ratios, "Pr(>Chi)": nested_test(ratios, df)[1]}


class Refitted(Submodels):
    """A model gives `refit`, and gets `drop1`, `add1`, `step`, `extractAIC` and `Anova`."""

    @abstractmethod
    def refit(self, source: RowSource, design: Design) -> RankDeviance:
        """The maximum for another design, whose rows are `matrix.with_design(design)`."""

    def observations(self, source: RowSource) -> int:
        """What `nobs` would be on other rows."""
        return source.census.observations

    def _rank_deviance(self, source: RowSource, design: Design) -> RankDeviance:
        if design is self.design:
            return RankDeviance(self.parameter_count, -2 * self.log_likelihood)
        return self.refit(source, design)

    def term_fits(self) -> TermFits:
        return self.fits_of(self.design)

    def fits_of(self, design: Design) -> TermFits:
        return LikelihoodFits(design, self.nobs, partial(self._rank_deviance, self.source))

    def candidate_fits(
        self, request: Request, scope: Mapping[str, Any]
    ) -> tuple[RowSource, Callable[[Terms], TermFits]]:
        source = self.source.reopened(request, scope, saturated=True)
        prototypes, nobs = source.recipe.design.prototypes, self.observations(source)

        def term_fits(terms: Terms) -> TermFits:
            design = Design(terms, prototypes, request)
            return LikelihoodFits(design, nobs, partial(self.refit, source))

        return source, term_fits
