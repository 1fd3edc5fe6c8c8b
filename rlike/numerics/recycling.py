"""R's recycling of a short vector."""

import numpy as np


def recycle(values: np.ndarray, count: int) -> np.ndarray:
    """The values, repeated to a length. Alone, np.resize would join the copies one at a time."""
    return np.resize(np.tile(np.ravel(values), count // max(np.size(values), 1) or 1), count)
