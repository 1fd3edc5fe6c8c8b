"""The public names of this folder."""

import rlike.models.loess.inference  # noqa: F401
from rlike.models.loess.fit import loess, loess_control

__all__ = ["loess", "loess_control"]
