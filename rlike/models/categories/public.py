"""The public names of this folder."""

from rlike.models.categories import means, profile  # noqa: F401
from rlike.models.categories.multinom import multinom
from rlike.models.categories.polr import polr

__all__ = ["multinom", "polr"]
