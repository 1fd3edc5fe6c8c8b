"""Tests of a fit's assumptions."""

from rlike.checks.breusch_pagan import bptest
from rlike.checks.durbin_watson import dwtest

__all__ = ["bptest", "dwtest"]
