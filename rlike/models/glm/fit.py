"""`glm`: from a call to a fit."""

from collections.abc import Callable, Mapping
from typing import Any

from rlike.arguments.matching import parameters_of
from rlike.engine.design.text_checks import check_texts
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, warn
from rlike.fits.families.distributions import Binomial
from rlike.fits.families.family import Family, as_family, gaussian
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.fits.start import read_start
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.grammar import Grammar
from rlike.language.formulas.terms import Formula
from rlike.models.glm.model import GeneralisedModel, control_fields
from rlike.models.glm.problem import Control, Problem
from rlike.models.glm.separation import infinite_coefficients
from rlike.printing.numbers import format_number
from rlike.results.base import Fields


def glm(
    formula: str | Formula,
    family: Any = gaussian,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    start: Any = None,
    *,
    etastart: Any = None,
    mustart: Any = None,
    offset: Any = None,
    control: Mapping[str, Any] | None = None,
    contrasts: Mapping[str, Any] | None = None,
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
    env: Mapping[str, Any] | None = None,
) -> GeneralisedModel:
    """Fit a generalised linear model: logistic, Poisson and the rest.

    `family` is a function such as `binomial`, its name, or a call such as `binomial("probit")`.
    A binomial response is 0/1, logical, has two levels, is `cbind(successes, failures)`, or is
    proportions with the trials in `weights`. `start` has a value for each coefficient;
    `etastart` or `mustart` has one for each row instead. Values with labels are matched by them.
    `epsilon`, `maxit` and `trace` are as in `glm_control`, and may come in `control`. The other
    arguments are as for `lm`.

    >>> coef(glm("am ~ wt", binomial, mtcars))
    (Intercept)          wt
       12.04037    -4.02397
    """
    given = {"weights": weights, "subset": subset, "na_action": na_action, "offset": offset}
    given |= {"family": family, "start": start, "control": control, "contrasts": contrasts}
    given |= {"etastart": etastart, "mustart": mustart}
    given |= {"epsilon": epsilon, "maxit": maxit, "trace": trace}
    if data is None:
        as_family(family)  # This catches data that were passed in the family's place.
    return fit_call(GLM, Caller(glm, env), formula, data, **given)


def glm_control(epsilon: float = 1e-8, maxit: int = 25, trace: bool = False) -> Fields:
    """When `glm` stops: once the deviance changes by under `epsilon` of itself, or after `maxit`.

    `trace=True` prints the deviance of each iteration.

    >>> glm("am ~ wt", binomial, mtcars, control=glm_control(epsilon=0.01)).iter
    4
    """
    if not epsilon > 0 or maxit < 1:
        raise ArgumentError(f"epsilon and maxit must be above 0, not {epsilon} and {maxit}.")
    return control_fields(Control(epsilon, maxit, trace))


def read_control(options: Mapping[str, Any]) -> Control:
    loose = {name: options[name] for name in Control._fields if options[name] is not None}
    if not loose and options["control"] is None:
        return Control()
    given = parameters_of(glm_control).matched((), dict(options["control"] or {}))[1] | loose
    checked = glm_control(**given)
    return Control(float(checked.epsilon), checked.maxit, checked.trace)


def fit_family(
    kind: type[GeneralisedModel], family: Family, specification: Specification, source: RowSource
) -> Any:
    design, control = source.recipe.design, read_control(specification.options)
    check_texts([str(design.terms.response)], design.prototypes, source.census.levels)
    start = read_start(specification.options["start"], design.names)
    starts = [name for name in GRAMMAR.columns if name in specification.request.extras]
    if len(starts) + (start is not None) > 1:
        raise ArgumentError("Give only one of start, etastart and mustart.")
    problem = Problem(source, design, family, control)
    found = kind.estimate(problem, start)
    for number, deviance in enumerate(found.deviances if control.trace else (), start=1):
        print(f"Deviance = {format_number(deviance)} Iterations - {number}")
    places = infinite_coefficients(problem, found)
    infinite = [design.names[place] for place in places]
    fit = kind(specification, source, found.solution, found.estimates, found, control, infinite)
    if found.response_sums.fractional and family.has_likelihood:
        is_binomial = isinstance(family.distribution, Binomial)
        fix = (
            "Give the trials in weights=, or use quasibinomial"
            if is_binomial
            else "See quasipoisson"
        )
        warn(f"{design.terms.response} does not give whole counts, so the AIC means little. {fix}.")
    for caution in fit.cautions():
        warn(caution)
    return fit


def _fit(specification: Specification, source: RowSource) -> Any:
    family = as_family(specification.options["family"])
    return fit_family(GeneralisedModel, family, specification, source)


GRAMMAR = Grammar(columns=("etastart", "mustart"))
IRLS_DEFAULTS = dict.fromkeys(("start", "control", *Control._fields))
GLM = ModelKind(
    "glm",
    (
        *("formula", "family", "data", "weights", "subset", "na.action", "start", "etastart"),
        *("mustart", "offset", "control", "contrasts"),
    ),
    _fit,
    {"family": gaussian, **IRLS_DEFAULTS},
    GRAMMAR,
)
