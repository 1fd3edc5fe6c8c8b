"""The public names of this folder."""

from rlike.after.means.contrasts import contrast, eff_size
from rlike.after.means.joint import joint_tests
from rlike.after.means.letters import cld
from rlike.after.means.marginal import emmeans, emtrends, ref_grid, regrid
from rlike.after.means.views import test

__all__ = [
    "cld",
    "contrast",
    "eff_size",
    "emmeans",
    "emtrends",
    "joint_tests",
    "ref_grid",
    "regrid",
    "test",
]
