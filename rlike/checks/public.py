"""The public names of this folder."""

from rlike.checks.boxcox import boxcox
from rlike.checks.breusch_godfrey import bgtest
from rlike.checks.breusch_pagan import bptest, ncvTest
from rlike.checks.durbin_watson import dwtest
from rlike.checks.levene import leveneTest
from rlike.checks.outliers import outlierTest
from rlike.checks.reset import resettest

__all__ = [
    "bgtest",
    "boxcox",
    "bptest",
    "dwtest",
    "leveneTest",
    "ncvTest",
    "outlierTest",
    "resettest",
]
