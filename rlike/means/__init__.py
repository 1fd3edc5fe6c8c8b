"""Marginal means, and comparisons among them."""

from rlike.means import glht_results as glht_results
from rlike.means.contrasts import contrast
from rlike.means.glht import glht
from rlike.means.joint import joint_tests
from rlike.means.letters import cld
from rlike.means.marginal import emmeans, emtrends, ref_grid, regrid
from rlike.means.mcp import mcp
from rlike.means.p_values import p_adjust
from rlike.means.pairwise import pairwise_t_test
from rlike.means.pairwise_ranks import pairwise_wilcox_test
from rlike.means.simultaneous import (
    Chisqtest,
    Ftest,
    adjusted,
    adjusted_calpha,
    univariate,
    univariate_calpha,
)
from rlike.means.summaries import test

__all__ = [
    "Chisqtest",
    "Ftest",
    "adjusted",
    "adjusted_calpha",
    "cld",
    "contrast",
    "emmeans",
    "emtrends",
    "glht",
    "joint_tests",
    "mcp",
    "p_adjust",
    "pairwise_t_test",
    "pairwise_wilcox_test",
    "ref_grid",
    "regrid",
    "test",
    "univariate",
    "univariate_calpha",
]
