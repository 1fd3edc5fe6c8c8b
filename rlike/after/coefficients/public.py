"""The public names of this folder."""

from rlike.after.coefficients.coeftest import coefci, coeftest
from rlike.after.coefficients.collinearity import alias, vif
from rlike.after.coefficients.diagonal import diag
from rlike.after.coefficients.wald import confint, confint_default

__all__ = ["alias", "coefci", "coeftest", "confint", "confint_default", "diag", "vif"]
