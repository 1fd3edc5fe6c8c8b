"""R's linear modelling for Python: R's numbers, in R's layout."""

from rlike import datasets as datasets
from rlike.describe.correlation import cor, cov, cov_wt, sd, var
from rlike.describe.factors import (
    as_factor,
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
from rlike.inference.assumption_tests import bartlett_test, bptest, shapiro_test
from rlike.inference.collinearity import alias, vif
from rlike.inference.correlation_tests import cor_test
from rlike.inference.durbin_watson import dwtest
from rlike.inference.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    influence_measures,
    rstandard,
    rstudent,
)
from rlike.inference.likelihood import AIC, BIC, extractAIC, logLik
from rlike.inference.marginal import Anova
from rlike.inference.mean_tests import t_test
from rlike.inference.robust import coeftest, vcovCL, vcovHC
from rlike.inference.single_terms import add1, drop1
from rlike.inference.stepwise import step
from rlike.inference.tukey import TukeyHSD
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
from rlike.plots.bands import plot_bands
from rlike.plots.boxcox import boxcox
from rlike.plots.distributions import hist, qqline, qqnorm
from rlike.plots.plot import plot
from rlike.plots.scatter import abline, pairs
from rlike.reports.kable import kable
from rlike.reports.tidy import augment, glance, tidy
from rlike.settings import options

__version__ = "0.1.0"
__all__ = [
    "AIC",
    "Anova",
    "ArgumentError",
    "BIC",
    "DataError",
    "FormulaError",
    "MissingExtraError",
    "RlikeError",
    "RlikeWarning",
    "TukeyHSD",
    "abline",
    "add1",
    "alias",
    "anova",
    "aov",
    "as_data_frame",
    "as_factor",
    "as_formula",
    "augment",
    "bartlett_test",
    "boxcox",
    "bptest",
    "coef",
    "coefficients",
    "coeftest",
    "confint",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sum",
    "contr_treatment",
    "cooks_distance",
    "cor",
    "cor_test",
    "cov",
    "cov_wt",
    "covratio",
    "data_frame",
    "deviance",
    "df_residual",
    "dfbeta",
    "dfbetas",
    "dffits",
    "drop1",
    "dwtest",
    "extractAIC",
    "factor",
    "fitted",
    "formula",
    "glance",
    "hatvalues",
    "head",
    "hist",
    "influence_measures",
    "kable",
    "levels",
    "lm",
    "logLik",
    "model_frame",
    "model_matrix",
    "na_exclude",
    "na_fail",
    "na_omit",
    "nobs",
    "options",
    "ordered",
    "pairs",
    "plot",
    "plot_bands",
    "predict",
    "qqline",
    "qqnorm",
    "quantile",
    "relevel",
    "resid",
    "residuals",
    "rstandard",
    "rstudent",
    "sd",
    "shapiro_test",
    "sigma",
    "step",
    "summary",
    "summary_lm",
    "t_test",
    "tail",
    "tidy",
    "update",
    "var",
    "vcov",
    "vcovCL",
    "vcovHC",
    "vif",
]
