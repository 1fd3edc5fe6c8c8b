"""What the fits of a curve share, whether it has parameters or is a smooth."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.fits.fit import Fit

# The curve on some rows, and its variance, given whether the rows are new.
Mean = Callable[[DesignMatrix, bool], tuple[np.ndarray, np.ndarray]]


class CurveFit(Fit, ABC):
    """The response is a function of some variables, which is not X b, plus normal errors."""

    @property
    @abstractmethod
    def predictors(self) -> tuple[str, ...]:
        """The labels of those variables."""

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """The variance of an error of weight 1."""

    @property
    @abstractmethod
    def test_df(self) -> Any: ...

    @abstractmethod
    def mean(self, with_variances: bool) -> Mean:
        """The curve as a function that Dask can ship. Variances not asked for may be anything."""
