"""The public names of this folder."""

import rlike.after.reports.tidy  # noqa: F401
from rlike.after.reports.augment import augment
from rlike.after.reports.kable import kable
from rlike.after.reports.print_ import print_
from rlike.after.reports.stargazer import stargazer

__all__ = ["augment", "kable", "print_", "stargazer"]
