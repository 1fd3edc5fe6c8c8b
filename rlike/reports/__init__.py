"""Results as plain frames and as tables for documents."""

from rlike.reports import tidy as tidy  # For its methods.
from rlike.reports.augment import augment
from rlike.reports.digits import print_
from rlike.reports.kable import kable
from rlike.reports.stargazer import stargazer

__all__ = ["augment", "kable", "print_", "stargazer"]
