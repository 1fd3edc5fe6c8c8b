"""The classical tests, which need no fit."""

from rlike.htests.assumption_tests import bartlett_test, shapiro_test
from rlike.htests.correlation_tests import cor_test
from rlike.htests.mean_tests import t_test

__all__ = ["bartlett_test", "cor_test", "shapiro_test", "t_test"]
