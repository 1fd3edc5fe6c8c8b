"""Tests of a fit's assumptions."""

from rlike.checks import influential_rows as influential_rows
from rlike.checks.breusch_godfrey import bgtest
from rlike.checks.breusch_pagan import bptest, ncvTest
from rlike.checks.durbin_watson import dwtest
from rlike.checks.levene import leveneTest
from rlike.checks.outliers import outlierTest
from rlike.checks.reset import resettest

__all__ = ["bgtest", "bptest", "dwtest", "leveneTest", "ncvTest", "outlierTest", "resettest"]
