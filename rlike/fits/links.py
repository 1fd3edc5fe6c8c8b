"""Links between a mean and a linear predictor."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Link(NamedTuple):
    name: str  # As R spells it.
    function: Callable[[np.ndarray], np.ndarray]
    inverse: Callable[[np.ndarray], np.ndarray]
    slope: Callable[[np.ndarray], np.ndarray]  # Of the inverse.


IDENTITY = Link("identity", np.asarray, np.asarray, np.ones_like)
