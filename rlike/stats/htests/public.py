"""The public names of this folder."""

import rlike.stats.htests.observations
import rlike.stats.htests.tidying  # noqa: F401
from rlike.stats.htests.assumption_tests import bartlett_test, fligner_test, shapiro_test, var_test
from rlike.stats.htests.correlation_tests import cor_test
from rlike.stats.htests.fisher import fisher_test
from rlike.stats.htests.kolmogorov import ks_test
from rlike.stats.htests.mean_tests import oneway_test, t_test
from rlike.stats.htests.portmanteau import Box_test
from rlike.stats.htests.power import power_prop_test, power_t_test
from rlike.stats.htests.proportion_tests import binom_test, prop_test, prop_trend_test
from rlike.stats.htests.rank_tests import friedman_test, kruskal_test
from rlike.stats.htests.rates import poisson_test
from rlike.stats.htests.stratified import mantelhaen_test
from rlike.stats.htests.table_tests import chisq_test, mcnemar_test
from rlike.stats.htests.wilcoxon import wilcox_test

__all__ = [
    "Box_test",
    "bartlett_test",
    "binom_test",
    "chisq_test",
    "cor_test",
    "fisher_test",
    "fligner_test",
    "friedman_test",
    "kruskal_test",
    "ks_test",
    "mantelhaen_test",
    "mcnemar_test",
    "oneway_test",
    "poisson_test",
    "power_prop_test",
    "power_t_test",
    "prop_test",
    "prop_trend_test",
    "shapiro_test",
    "t_test",
    "var_test",
    "wilcox_test",
]
