"""Results as plain frames and as tables for documents."""

from rlike.reports import tidy as tidy  # For its methods.
from rlike.reports.augment import augment
from rlike.reports.kable import kable

__all__ = ["augment", "kable"]
