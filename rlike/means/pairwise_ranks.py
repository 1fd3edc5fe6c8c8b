"""Rank tests between all pairs of groups."""

from rlike.means.pairwise import pairwise_wilcox_test as pairwise_wilcox_test
