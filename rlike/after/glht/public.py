"""The public names of this folder."""

import rlike.after.glht.glht_results  # noqa: F401
from rlike.after.glht.glht import glht
from rlike.after.glht.mcp import mcp
from rlike.after.glht.simultaneous import (
    Chisqtest,
    Ftest,
    adjusted,
    adjusted_calpha,
    univariate,
    univariate_calpha,
)

__all__ = [
    "Chisqtest",
    "Ftest",
    "adjusted",
    "adjusted_calpha",
    "glht",
    "mcp",
    "univariate",
    "univariate_calpha",
]
