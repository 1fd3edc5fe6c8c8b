"""The public names of this folder."""

from rlike.after.multiplicity.p_values import p_adjust
from rlike.after.multiplicity.pairwise import pairwise_t_test, pairwise_wilcox_test

__all__ = ["p_adjust", "pairwise_t_test", "pairwise_wilcox_test"]
