"""The public names of this folder."""

import rlike.models.ivreg.methods
import rlike.models.ivreg.summary  # noqa: F401
from rlike.models.ivreg.model import ivreg

__all__ = ["ivreg"]
