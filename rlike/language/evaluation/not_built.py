"""What R has and rlike lacks, and what to use in its place."""

from rlike.errors import suggestion

_COLUMN = "Make the column in pandas first:"
_GAM = "Use pygam, or statsmodels' GLMGam"
_MIXED = 'For random effects use lmer("y ~ x + (1 | g)"); for correlated errors, statsmodels\''
_FIXEST = "Use pyfixest, which reads fixest's syntax"


def _by_name(*rows: tuple[str, str, str]) -> dict[str, tuple[str, str]]:
    return {name: (owner, advice) for names, owner, advice in rows for name in names.split()}


# Each row has the names of some functions, the package that they come from, and the advice.
_IN_FORMULAS = _by_name(
    ("lag L l", "R", f'{_COLUMN} d["x"].shift(1), or by group d.groupby("id")["x"].shift(1)'),
    ("lead", "dplyr", f'{_COLUMN} d["x"].shift(-1), or by group d.groupby("id")["x"].shift(-1)'),
    ("shift", "data.table", f'{_COLUMN} d["x"].shift(1)'),
    ("rollmean rollapply", "zoo", f'{_COLUMN} d["x"].rolling(3, center=True).mean()'),
    ("s te ti t2", "mgcv", f"For a curve of fixed flexibility write ns(x, df = 4). {_GAM}"),
    ("lo", "gam", "Write ns(x, df = 4), or fit loess()"),
    ("rcs", "rms", "Write ns(x, knots = , Boundary.knots = ), with rcs's outer knots as boundary"),
    ("pol", "rms", "Write poly(x, 2, raw = TRUE)"),
    ("lsp", "rms", "Write bs(x, degree = 1, knots = )"),
    ("i", "fixest", f'Write factor(g), relevel(factor(g), "a") or factor(g):x. {_FIXEST}'),
    ("sw sw0 csw csw0 sunab", "fixest", _FIXEST),
    ("if_else fifelse case_when", "R", "Write ifelse(), one inside another if need be"),
    ("between", "dplyr", "Write I(x >= a & x <= b)"),
    ("ntile", "dplyr", "Write cut(x, quantile(x, 0:4 / 4), include.lowest = TRUE)"),
    ("recode", "R", f'{_COLUMN} d["g"].replace(dict(old="new"))'),
    ("fct_relevel", "forcats", 'Write relevel(factor(g), "a"), or factor(g, levels = )'),
    ("fct_reorder", "forcats", "Write reorder(g, x, FUN = median)"),
    ("year", "lubridate", 'Write as.numeric(format(date, "%Y"))'),
    ("month", "lubridate", 'Write as.numeric(format(date, "%m"))'),
    ("day mday", "lubridate", 'Write as.numeric(format(date, "%d"))'),
    ("yday", "lubridate", 'Write as.numeric(format(date, "%j"))'),
    ("hour", "lubridate", 'Write as.numeric(format(time, "%H"))'),
    ("quarter", "lubridate", "Write quarters(date)"),
    ("wday", "lubridate", "Write weekdays(date)"),
    ("as.POSIXct strptime ymd dmy mdy", "R", f"{_COLUMN} pd.to_datetime(), or write as.Date()"),
    ("difftime", "R", "For days, write as.numeric(as.Date(a) - as.Date(b))"),
    ("sub gsub", "R", f'{_COLUMN} d["x"].str.replace(pattern, text, regex=True)'),
    ("nchar", "R", f'{_COLUMN} d["x"].str.len()'),
    ("logit", "car", "Write qlogis(p)"),
    ("Q", "patsy", "Put the name in `backticks`"),
    ("center", "patsy", "Write scale(x, scale = FALSE)"),
    ("standardize", "patsy", "Write scale(x), which divides by R's sd()"),
    ("cr", "patsy", "Write ns(x, df = 4)"),
    ("Treatment", "patsy", 'Write relevel(factor(g), "a")'),
    ("Sum Poly Helmert", "patsy", "Write C(factor(g), contr.sum), contr.poly or contr.helmert"),
)

_FUNCTIONS = _by_name(
    ("gam bam gamm", "mgcv", f"{_GAM}. In lm() and glm(), ns(x, df = 4) gives a curve"),
    ("lme nlme", "nlme", f"{_MIXED} GEE"),
    ("gls", "nlme", "Use statsmodels' GLS or GLSAR, or lm() with weights= or NeweyWest()"),
    ("glmmTMB", "glmmTMB", "Use glmer(), or bambi"),
    ("geeglm", "geepack", "Use statsmodels' GEE"),
    ("feols feglm fepois etable", "fixest", _FIXEST),
    ("felm", "lfe", "Use pyfixest, or lm() with the effects as factors and vcovCL()"),
    ("plm", "plm", "Use linearmodels' PanelOLS, or lm() with the effects as factors and vcovCL()"),
    ("rq", "quantreg", "Use statsmodels' quantreg"),
    ("rlm", "MASS", "Use statsmodels' rlm"),
    ("zeroinfl hurdle", "pscl", "Use statsmodels' ZeroInflatedPoisson or HurdleCountModel"),
    ("betareg", "betareg", "Use statsmodels' BetaModel"),
    ("svyglm svydesign", "survey", "Use samplics"),
    ("ts arima Arima ar stl decompose HoltWinters", "R", "Use statsmodels.tsa"),
    ("auto_arima ets forecast", "forecast", "Use statsforecast"),
    ("adf_test kpss_test", "tseries", "Use statsmodels' adfuller and kpss"),
    ("prcomp princomp factanal", "R", "Use scikit-learn's PCA and FactorAnalysis"),
    ("kmeans hclust cutree dist", "R", "Use scipy.cluster and scipy.spatial.distance"),
    ("lda qda rpart randomForest svm knn naiveBayes", "R", "Use scikit-learn"),
    ("glmnet cv_glmnet", "glmnet", "Use glum, or scikit-learn's ElasticNetCV"),
    ("boot boot_ci", "boot", "Use scipy.stats.bootstrap"),
    ("brm stan_glm", "R", "Use bambi"),
    ("sem cfa", "lavaan", "Use semopy"),
    ("mice", "mice", "Use statsmodels' MICE"),
    ("optim optimize uniroot", "R", "Use scipy.optimize"),
    ("smooth_spline", "R", "Use scipy.interpolate.make_smoothing_spline"),
    ("ggplot", "ggplot2", "Use plotnine"),
)


def _sentence(name: str, table: dict[str, tuple[str, str]]) -> str:
    if name not in table:
        return ""
    owner, advice = table[name]
    return f"rlike lacks {owner}'s {name}(). {advice}."


def lacked_in_formulas(name: str) -> str:
    """The message for a well-known function in a formula, or nothing."""
    return _sentence(name, _IN_FORMULAS) or _sentence(name.replace(".", "_"), _FUNCTIONS)


def no_such_name(name: str, public: list[str]) -> AttributeError:
    """The error for `rlike.name`."""
    advice = _sentence(name, _FUNCTIONS) or suggestion(name, public).strip()
    if not advice or name.startswith("_"):
        return AttributeError(f"module 'rlike' has no attribute {name!r}")
    # Given no name, Python would fill it in and add a guess of its own.
    return AttributeError(f"module 'rlike' has no attribute {name!r}. {advice}", name="")
