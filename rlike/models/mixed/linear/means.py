"""The degrees of freedom and the covariance that marginal means of a linear mixed model use."""

import math
from dataclasses import replace

from rlike.after.means.model_basis import ModelBasis, linear_basis, model_basis
from rlike.dispatch import method
from rlike.errors import choose
from rlike.models.mixed.linear.model import LinearMixedModel


@method(model_basis, LinearMixedModel)
def _basis(
    fit: LinearMixedModel, lmer_df: str | None = None, pbkrtest_limit: float = 3000
) -> ModelBasis:
    """As in R's emmeans, the default is Kenward and Roger's method up to `pbkrtest_limit` rows."""
    default = "kenward-roger" if fit.nobs <= pbkrtest_limit else "satterthwaite"
    methods = "kenward-roger", "satterthwaite", "asymptotic"
    name = choose("lmer_df", default if lmer_df is None else lmer_df.lower(), methods)
    if name == "asymptotic":
        return replace(linear_basis(fit), df=math.inf, df_method=name)
    return replace(linear_basis(fit.with_approximation(name)), df_method=name)
