# Every public name and its module. Editors read this file, and so does loading.py.

from rlike import datasets as datasets
from rlike.checks.breusch_godfrey import bgtest as bgtest
from rlike.checks.breusch_pagan import bptest as bptest, ncvTest as ncvTest
from rlike.checks.durbin_watson import dwtest as dwtest
from rlike.checks.levene import leveneTest as leveneTest
from rlike.checks.outliers import outlierTest as outlierTest
from rlike.checks.reset import resettest as resettest
from rlike.describe.binding import cbind as cbind
from rlike.describe.by_group import aggregate as aggregate, tapply as tapply
from rlike.describe.columns import (
    complete_cases as complete_cases,
    cov2cor as cov2cor,
    scale as scale,
)
from rlike.describe.correlation import (
    cor as cor,
    cov as cov,
    cov_wt as cov_wt,
    sd as sd,
    var as var,
)
from rlike.describe.counts import table as table, xtabs as xtabs
from rlike.describe.factors import (
    as_factor as as_factor,
    contr_SAS as contr_SAS,
    contr_helmert as contr_helmert,
    contr_poly as contr_poly,
    contr_sum as contr_sum,
    contr_treatment as contr_treatment,
    contrasts as contrasts,
    cut as cut,
    factor as factor,
    interaction as interaction,
    levels as levels,
    ordered as ordered,
    relevel as relevel,
)
from rlike.describe.formula_parts import reformulate as reformulate, terms as terms
from rlike.describe.data_frames import (
    as_data_frame as as_data_frame,
    data_frame as data_frame,
    head as head,
    na_exclude as na_exclude,
    na_fail as na_fail,
    na_omit as na_omit,
    tail as tail,
)
from rlike.describe.sequences import expand_grid as expand_grid, seq as seq
from rlike.describe.margins import addmargins as addmargins, prop_table as prop_table
from rlike.describe.summaries import quantile as quantile
from rlike.describe.reading import (
    read_csv as read_csv,
    read_csv2 as read_csv2,
    read_delim as read_delim,
    read_table as read_table,
)
from rlike.describe.single_numbers import (
    IQR as IQR,
    mad as mad,
    mean as mean,
    median as median,
    weighted_mean as weighted_mean,
)
from rlike.describe.structure import str_ as str_
from rlike.distributions.discrete import (
    dbinom as dbinom,
    dpois as dpois,
    pbinom as pbinom,
    ppois as ppois,
    qbinom as qbinom,
    qpois as qpois,
)
from rlike.distributions.draws import (
    rbeta as rbeta,
    rbinom as rbinom,
    rchisq as rchisq,
    rexp as rexp,
    rf as rf,
    rgamma as rgamma,
    rlnorm as rlnorm,
    rlogis as rlogis,
    rnorm as rnorm,
    rpois as rpois,
    rt as rt,
    runif as runif,
)
from rlike.distributions.measurements import (
    dbeta as dbeta,
    dexp as dexp,
    dgamma as dgamma,
    dlnorm as dlnorm,
    dlogis as dlogis,
    dunif as dunif,
    pbeta as pbeta,
    pexp as pexp,
    pgamma as pgamma,
    plnorm as plnorm,
    plogis as plogis,
    punif as punif,
    qbeta as qbeta,
    qexp as qexp,
    qgamma as qgamma,
    qlnorm as qlnorm,
    qlogis as qlogis,
    qunif as qunif,
)
from rlike.distributions.normal_theory import (
    dchisq as dchisq,
    df as df,
    dnorm as dnorm,
    dt as dt,
    pchisq as pchisq,
    pf as pf,
    pnorm as pnorm,
    pt as pt,
    ptukey as ptukey,
    qchisq as qchisq,
    qf as qf,
    qnorm as qnorm,
    qt as qt,
    qtukey as qtukey,
)
from rlike.distributions.sampling import sample as sample, sample_int as sample_int
from rlike.distributions.simulation import simulate as simulate
from rlike.distributions.stream import set_seed as set_seed
from rlike.errors import (
    ArgumentError as ArgumentError,
    DataError as DataError,
    FormulaError as FormulaError,
    MissingExtraError as MissingExtraError,
    RlikeError as RlikeError,
    RlikeWarning as RlikeWarning,
)
from rlike.fits.extract import (
    coef as coef,
    coefficients as coefficients,
    deviance as deviance,
    df_residual as df_residual,
    fitted as fitted,
    fitted_values as fitted_values,
    formula as formula,
    model_frame as model_frame,
    model_matrix as model_matrix,
    nobs as nobs,
    resid as resid,
    residuals as residuals,
    sigma as sigma,
    vcov as vcov,
)
from rlike.fits.update import update as update
from rlike.formulas.terms import as_formula as as_formula
from rlike.generics import glance as glance, summary as summary, tidy as tidy
from rlike.htests.assumption_tests import (
    bartlett_test as bartlett_test,
    fligner_test as fligner_test,
    shapiro_test as shapiro_test,
    var_test as var_test,
)
from rlike.htests.correlation_tests import cor_test as cor_test
from rlike.htests.fisher import fisher_test as fisher_test
from rlike.htests.kolmogorov import ks_test as ks_test
from rlike.htests.mean_tests import oneway_test as oneway_test, t_test as t_test
from rlike.htests.power import power_t_test as power_t_test
from rlike.htests.proportion_tests import binom_test as binom_test, prop_test as prop_test
from rlike.htests.rank_tests import friedman_test as friedman_test, kruskal_test as kruskal_test
from rlike.htests.table_tests import chisq_test as chisq_test, mcnemar_test as mcnemar_test
from rlike.htests.wilcoxon import wilcox_test as wilcox_test
from rlike.inference.clustered import vcovCL as vcovCL
from rlike.inference.coeftest import coefci as coefci, coeftest as coeftest
from rlike.inference.collinearity import alias as alias, vif as vif
from rlike.inference.diagonal import diag as diag
from rlike.inference.influence import (
    influence as influence,
    cooks_distance as cooks_distance,
    covratio as covratio,
    dfbeta as dfbeta,
    dfbetas as dfbetas,
    dffits as dffits,
    hatvalues as hatvalues,
    lm_influence as lm_influence,
    rstandard as rstandard,
    rstudent as rstudent,
)
from rlike.inference.influence_table import influence_measures as influence_measures
from rlike.inference.likelihood import (
    AIC as AIC,
    BIC as BIC,
    extractAIC as extractAIC,
    logLik as logLik,
)
from rlike.inference.linear_hypothesis import (
    linearHypothesis as linearHypothesis,
    matchCoefs as matchCoefs,
)
from rlike.inference.model_tests import lrtest as lrtest, waldtest as waldtest
from rlike.inference.nested import anova as anova
from rlike.inference.newey_west import NeweyWest as NeweyWest, bwNeweyWest as bwNeweyWest
from rlike.inference.predict import predict as predict
from rlike.inference.robust import hccm as hccm, sandwich as sandwich, vcovHC as vcovHC
from rlike.inference.single_terms import add1 as add1, drop1 as drop1
from rlike.inference.stepwise import step as step, stepAIC as stepAIC
from rlike.inference.term_tests import Anova as Anova
from rlike.inference.wald import confint as confint
from rlike.means.contrasts import contrast as contrast, eff_size as eff_size
from rlike.means.glht import glht as glht
from rlike.means.joint import joint_tests as joint_tests
from rlike.means.letters import cld as cld
from rlike.means.marginal import (
    emmeans as emmeans,
    emtrends as emtrends,
    ref_grid as ref_grid,
    regrid as regrid,
)
from rlike.means.mcp import mcp as mcp
from rlike.means.p_values import p_adjust as p_adjust
from rlike.means.pairwise import pairwise_t_test as pairwise_t_test
from rlike.means.pairwise import pairwise_wilcox_test as pairwise_wilcox_test
from rlike.means.simultaneous import (
    Chisqtest as Chisqtest,
    Ftest as Ftest,
    adjusted as adjusted,
    adjusted_calpha as adjusted_calpha,
    univariate as univariate,
    univariate_calpha as univariate_calpha,
)
from rlike.means.views import test as test
from rlike.models.aov.fit import aov as aov
from rlike.models.aov.manova import manova as manova, summary_manova as summary_manova
from rlike.models.aov.model import summary_aov as summary_aov
from rlike.models.aov.model_tables import model_tables as model_tables
from rlike.models.aov.tukey import TukeyHSD as TukeyHSD
from rlike.models.glm.extract import family as family, weights as weights
from rlike.models.glm.families import (
    Gamma as Gamma,
    binomial as binomial,
    gaussian as gaussian,
    inverse_gaussian as inverse_gaussian,
    poisson as poisson,
    quasibinomial as quasibinomial,
    quasipoisson as quasipoisson,
)
from rlike.models.glm.fit import glm as glm, glm_control as glm_control
from rlike.models.glm.negative_binomial import (
    glm_nb as glm_nb,
    negative_binomial as negative_binomial,
)
from rlike.inference.wald import confint_default as confint_default
from rlike.models.lm.fit import lm as lm
from rlike.models.lm.multivariate import Manova as Manova
from rlike.models.lm.several import summary_lm as summary_lm
from rlike.models.lmer.comparisons import ranova as ranova
from rlike.models.lmer.effects import ranef as ranef
from rlike.models.lmer.fit import glmer as glmer, lmer as lmer
from rlike.models.lmer.model import (
    REMLcrit as REMLcrit,
    VarCorr as VarCorr,
    fixef as fixef,
    isSingular as isSingular,
    ngrps as ngrps,
)
from rlike.plots.acf import acf as acf, pacf as pacf
from rlike.plots.additions import (
    arrows as arrows,
    lines as lines,
    points as points,
    polygon as polygon,
    rect as rect,
    rug as rug,
    segments as segments,
)
from rlike.plots.bands import plot_bands as plot_bands
from rlike.plots.barplot import barplot as barplot
from rlike.plots.boxcox import boxcox as boxcox
from rlike.plots.boxes import boxplot as boxplot
from rlike.plots.curve import curve as curve
from rlike.plots.density import density as density
from rlike.plots.emmip import emmip as emmip
from rlike.plots.envelope import qqPlot as qqPlot
from rlike.plots.histogram import hist as hist
from rlike.plots.legend import legend as legend
from rlike.plots.lettering import axis as axis, mtext as mtext, text as text, title as title
from rlike.plots.lowess import lowess as lowess
from rlike.plots.mixing import (
    adjustcolor as adjustcolor,
    gray as gray,
    rainbow as rainbow,
    rgb as rgb,
)
from rlike.plots.normal import qqline as qqline, qqnorm as qqnorm, qqplot as qqplot
from rlike.plots.pairs import pairs as pairs
from rlike.plots.par import par as par
from rlike.plots.partial import avPlots as avPlots, crPlots as crPlots
from rlike.plots.plot import plot as plot
from rlike.plots.series import (
    interaction_plot as interaction_plot,
    matlines as matlines,
    matplot as matplot,
)
from rlike.plots.straight_lines import abline as abline, box as box, grid as grid
from rlike.plots.strips import jitter as jitter, stripchart as stripchart
from rlike.plots.termplot import termplot as termplot
from rlike.reports.augment import augment as augment
from rlike.reports.digits import print_ as print_
from rlike.reports.kable import kable as kable
from rlike.reports.stargazer import stargazer as stargazer
from rlike.settings import options as options

__version__: str
