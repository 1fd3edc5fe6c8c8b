"""A mixed model's values on each row, from an object that holds no rows, so Dask can ship it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.fits.by_row import linear_predictor
from rlike.models.mixed.common.random_design import GroupingFactor, RandomTerm


@dataclass(frozen=True)
class ConditionalMean:
    """The linear predictor: X b, the offset, and the effects of some terms."""

    estimates: np.ndarray
    effects: Mapping[RandomTerm, tuple[GroupingFactor, np.ndarray]]  # [effect, group].
    allows_new_levels: bool = False

    def __call__(self, matrix: DesignMatrix) -> np.ndarray:
        values, frame = linear_predictor(self.estimates, matrix), matrix.frame
        factors = {factor for factor, _ in self.effects.values()}
        codes = {factor: self._codes(factor, frame) for factor in factors}
        for term, (factor, effects) in self.effects.items():
            # A new group has code -1, which picks this column of zeros.
            padded = np.concatenate([effects, np.zeros((len(effects), 1))], axis=1)
            shares = padded.take(codes[factor], axis=1)
            if term.design.terms.terms:
                shares *= DesignMatrix(term.design, frame).block(slice(0, len(frame)))
            for share in shares:
                values += share
        return values

    def residuals(self, matrix: DesignMatrix, weighted: bool, unit: float = 1.0) -> np.ndarray:
        values = self(matrix)
        np.subtract(matrix.frame.responses()[0], values, out=values)
        if weighted and matrix.frame.weights is not None:
            values *= np.sqrt(matrix.frame.weights)
        values /= unit
        return values

    def _codes(self, factor: GroupingFactor, frame: ModelFrame) -> np.ndarray:
        codes = factor.groups.codes(frame)
        if not self.allows_new_levels:
            fix = "pass allow_new_levels=True to predict those rows for an average group"
            problem = f"{factor.groups.name!r} has a new or missing level on"
            frame.refuse(codes < 0, problem, f" Correct it, or {fix}.")
        return codes
