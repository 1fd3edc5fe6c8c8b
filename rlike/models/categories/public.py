"""The public names of this folder."""

from rlike.models.categories import means, profile  # noqa: F401
from rlike.models.categories.brant import poTest
from rlike.models.categories.multinom import multinom
from rlike.models.categories.plot import plot_probabilities
from rlike.models.categories.polr import polr

__all__ = ["multinom", "plot_probabilities", "poTest", "polr"]
