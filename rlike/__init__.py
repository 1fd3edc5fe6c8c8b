"""R's linear modelling for Python: R's numbers, in R's layout."""

from rlike.describe.correlation import cor, cov, cov_wt, sd, var
from rlike.describe.factors import (
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
    factor,
    levels,
    ordered,
    relevel,
)
from rlike.describe.frames import (
    as_data_frame,
    data_frame,
    head,
    na_exclude,
    na_fail,
    na_omit,
    tail,
)
from rlike.describe.quantile import quantile
from rlike.errors import (
    ArgumentError,
    DataError,
    FormulaError,
    MissingExtraError,
    RlikeError,
    RlikeWarning,
)
from rlike.formulas.terms import as_formula
from rlike.generics import summary, summary_lm
from rlike.models.anova import anova
from rlike.models.extract import (
    coef,
    coefficients,
    confint,
    deviance,
    df_residual,
    fitted,
    formula,
    model_frame,
    model_matrix,
    nobs,
    resid,
    residuals,
    sigma,
    vcov,
)
from rlike.models.lm import aov, lm, update
from rlike.models.predict import predict
from rlike.settings import options
