"""The capability of being refitted with fewer or more terms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.request import Request
from rlike.engine.rows.source import RowSource
from rlike.fits.capabilities import Likelihood
from rlike.language.formulas.terms import Terms

Key = frozenset[str]  # A term, whatever the order of its variables. The intercept is empty.


class RankDeviance(NamedTuple):
    """How many coefficients a model has, and how badly it fits."""

    rank: int
    deviance: float


@dataclass(frozen=True)
class TermFits(ABC):
    """Fits of any selection of a design's terms, and how the model judges them."""

    design: Design
    nobs: int

    @cached_property
    def columns(self) -> dict[Key, range]:
        return {frozenset(one.term): one.columns for one in self.design.blocks}

    @abstractmethod
    def fit(self, terms: Iterable[Key]) -> RankDeviance: ...

    @abstractmethod
    def criterion(self, model: RankDeviance, scale: float, k: float) -> float:
        """AIC, up to a constant."""

    @abstractmethod
    def change_columns(
        self, models: list[RankDeviance], scale: float, k: float, test: str
    ) -> dict[str, np.ndarray]:
        """The table of `drop1`, `add1` and `step`, whose first row is the unchanged model."""

    def refitting(self) -> "TermFits":
        """Fits that also estimate what these hold fixed, such as theta, as `stepAIC` needs."""
        return self

    def widened(self, wider: "TermFits") -> "TermFits":
        """The fits of a design with more terms, which keep what these hold fixed, such as theta."""
        return wider

    def deletions(self, terms: Iterable[Key]) -> list[RankDeviance]:
        return [self.fit(kept for kept in self.columns if kept != term) for term in terms]

    def additions(self, base: list[Key], terms: Iterable[Key]) -> list[RankDeviance]:
        return [self.fit([*base, term]) for term in terms]

    def gain(self, before: list[Key], term: Key) -> RankDeviance:
        """The rank that a term adds to some others, and the deviance that it explains."""
        small, large = self.fit(before), self.fit([*before, term])
        return RankDeviance(large.rank - small.rank, small.deviance - large.deviance)


class Submodels(Likelihood):
    """A fit that can be compared with fits of fewer or more terms."""

    @abstractmethod
    def term_fits(self) -> TermFits: ...

    @abstractmethod
    def candidate_fits(
        self, request: Request, scope: Mapping[str, Any]
    ) -> tuple[RowSource, Callable[[Terms], TermFits]]:
        """The rows for the largest model in view, and the fits of any smaller one on them."""
