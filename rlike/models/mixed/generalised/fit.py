"""`glmer` and `glmer_nb`: from a call to a fit."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rlike.engine.design.text_checks import check_texts
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, listing, warn
from rlike.fits.families import distributions
from rlike.fits.families.family import Family, as_family, gaussian, negative_binomial_family
from rlike.fits.newton import inverse_information
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.models.mixed.common.control import Control
from rlike.models.mixed.common.fitting import (
    GRAMMAR,
    check_rank,
    check_width,
    read_starts,
    with_fixed_contrasts,
)
from rlike.models.mixed.common.random_design import random_design
from rlike.models.mixed.generalised.laplace import Laplace
from rlike.models.mixed.generalised.model import (
    GeneralisedMixedModel,
    NegativeBinomialMixedModel,
    Optimum,
)
from rlike.models.mixed.generalised.modes import Parameters, Problem
from rlike.models.mixed.generalised.problem import Coordinates, arrange
from rlike.models.mixed.generalised.quadratic import LocalQuadratic
from rlike.models.mixed.generalised.response import LINK_BENDS, Response
from rlike.models.mixed.generalised.search import maximise_likelihood
from rlike.models.mixed.generalised.separation import infinite_places, separating_factors
from rlike.models.mixed.generalised.start import first_guess, fits_exactly
from rlike.numerics.threads import serial_blas

_MOST_NODES = 100  # As in lme4.
# Theta counts as infinite beyond this multiple of the mean count. The variance is then Poisson's to
# six digits.
_POISSON_THETA = 1e6


def glmer(
    formula: str | Formula,
    data: Any = None,
    family: Any = gaussian,
    control: Mapping[str, Any] | None = None,
    start: Any = None,
    *,
    nAGQ: int = 1,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> GeneralisedMixedModel:
    """Fit a generalised linear mixed model: for yes-or-no outcomes, counts or skewed measurements.

    The random terms are `lmer`'s, and the families and responses are `glm`'s. The likelihood is
    Laplace's approximation. For one random effect in each group, `nAGQ` above 1 gives quadrature
    on that many points, and `nAGQ=0` is lme4's rougher fit. `control` comes from `glmerControl`.
    `start` is `dict(theta=, fixef=)`, as `getME` gives them.

    >>> herds = "cbind(incidence, size - incidence) ~ period + (1 | herd)"
    >>> fixef(glmer(herds, data=cbpp, family=binomial)).round(4)
    (Intercept)     period2     period3     period4
        -1.3985     -0.9923     -1.1287     -1.5803
    """
    given = {"family": family, "control": control, "start": start, "nAGQ": nAGQ}
    given |= {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    if isinstance(data, Family | str) or (callable(data) and not hasattr(data, "columns")):
        raise ArgumentError(
            'The data come before the family: glmer("y ~ (1 | g)", data, binomial).'
        )
    caller = Caller(glmer, env)
    fit: GeneralisedMixedModel = fit_call(
        GLMER, caller, formula, data, **given, contrasts=contrasts
    )
    return with_fixed_contrasts(fit, contrasts)


def glmer_nb(
    formula: str | Formula,
    data: Any = None,
    *,
    control: Mapping[str, Any] | None = None,
    start: Any = None,
    nAGQ: int = 1,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> NegativeBinomialMixedModel:
    """`glmer` for counts whose variance is mu + mu^2 / theta, with theta estimated too.

    >>> round(glmer_nb("TICKS ~ YEAR + (1 | BROOD)", data=grouseticks).theta, 2)
    [1] 3.31
    """
    given = {"control": control, "start": start, "nAGQ": nAGQ, "contrasts": contrasts}
    given |= {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    fit: NegativeBinomialMixedModel = fit_call(
        GLMER_NB, Caller(glmer_nb, env), formula, data, **given
    )
    return with_fixed_contrasts(fit, contrasts)


def _fit_glmer(specification: Specification, source: RowSource) -> GeneralisedMixedModel:
    family = as_family(specification.options["family"])
    if not family.has_likelihood:
        raise ArgumentError(
            f"glmer() needs a likelihood, which {family.family} lacks. For overdispersion, add a "
            "random effect for each row, or for counts use glmer_nb()."
        )
    if (family.family, family.link) == ("gaussian", "identity"):
        raise ArgumentError(
            "glmer() needs a family, such as family=binomial. For normal errors, use lmer()."
        )
    if family.link not in LINK_BENDS:
        raise ArgumentError(f"glmer() takes the links {listing(LINK_BENDS)}, not {family.link!r}.")
    return _fit(GeneralisedMixedModel, family, specification, source)


def _fit_negative_binomial(specification: Specification, source: RowSource) -> Any:
    family = negative_binomial_family(1, "log")
    return _fit(NegativeBinomialMixedModel, family, specification, source)


def _fit(
    kind: type[GeneralisedMixedModel],
    family: Family,
    specification: Specification,
    source: RowSource,
) -> GeneralisedMixedModel:
    options, design = specification.options, source.recipe.design
    if source.is_lazy:
        raise DataError(
            "glmer() needs all rows in memory, but data is a Dask frame. Pass the columns that it "
            "uses, as in data[columns].compute()."
        )
    matrix, nodes, control = source.in_memory("glmer()"), options["nAGQ"], Control.of(options)
    check_width(source, "glmer")
    check_texts([str(design.terms.response)], design.prototypes, source.census.levels)
    with serial_blas():
        random = random_design(source, control, is_linear=False)
        _check_nodes(nodes, random.factors[-1].span.stop)
        problem, coordinates, order = arrange(matrix, random, family, kind.estimates_theta, nodes)
    _check_response(problem.response, str(design.terms.response))
    check_rank(coordinates.least_squares, source, control)
    with problem.threads(), np.errstate(all="ignore"):  # A step too far gives NaN.
        starts = _starts(problem, coordinates, options["start"], design.names)
        if starts and fits_exactly(problem, starts[0]):
            raise DataError(
                f"The fixed and random effects fit {design.terms.response} exactly, so there is "
                "no dispersion. Does it vary within the groups?"
            )
        if not (found := maximise_likelihood(problem, starts)):
            raise DataError(
                f"With the {family.link} link, some group's most likely mean is at the edge of "
                f"what {family.family} allows. Use a link without an edge, such as log or logit."
            )
        optimum = _optimum(*found, coordinates, order)
    if kind.estimates_theta:
        theta, counts = math.exp(-optimum.parameters.spread), problem.response.observed.y
        is_finite = theta < _POISSON_THETA * max(counts.mean(), 1)
        family = negative_binomial_family(theta if is_finite else math.inf, family.link)
    fit = kind(specification, source, family, nodes, coordinates, optimum)
    if not fit.converged:
        warn(f"The fit of {design.terms} has not converged. Simplify the model.")
    for caution in fit.cautions():
        warn(caution)
    return fit


def _check_nodes(nodes: int, effects: int) -> None:
    if not 0 <= nodes <= _MOST_NODES:
        raise ArgumentError(f"nAGQ must be from 0 to {_MOST_NODES}, not {nodes}.")
    if nodes > 1 and effects > 1:
        raise ArgumentError(
            "nAGQ above 1 needs a single random term with one effect, such as (1 | g)."
        )


def _check_response(response: Response, label: str) -> None:
    observed, distribution = response.observed, response.family.distribution
    y = observed.y if observed.weights is None else observed.y[observed.weights > 0]
    is_bound = not len(y) or y[0] in (distribution.lowest, distribution.highest)
    if (is_bound or response.has_dispersion) and (y == y[:1]).all():
        raise DataError(
            f"The response {label!r} is the same on all rows, so nothing can be fitted."
        )
    if not distribution.fractional(observed):
        return
    if not isinstance(distribution, distributions.Binomial):
        raise DataError(
            f"The response {label!r} is not whole counts, so it has no likelihood as counts. For "
            "a rate, model the count, with offset(log(exposure))."
        )
    problem = f"The response {label!r} does not give whole numbers of successes."
    if observed.weights is None:
        raise DataError(
            f"{problem} Give the trials in weights=, or write cbind(successes, failures)."
        )
    warn(f"{problem} The fit takes the weights for numbers of trials.")


def _starts(
    problem: Problem, coordinates: Coordinates, given: Any, names: list[str]
) -> list[Parameters]:
    """The search's own start, and the user's."""
    solution, own = coordinates.least_squares, first_guess(problem)
    root, fixed = read_starts(given, coordinates.random, [names[place] for place in solution.kept])
    if own is None or given is None:
        return [own] if own else []
    root = own.root if root is None else coordinates.in_search_order(root)
    fixed = own.fixed if fixed is None else solution.factor @ fixed
    return [own, Parameters(root, own.spread, fixed, 0 * own.effects)]


def _optimum(
    last: LocalQuadratic, point: Laplace, coordinates: Coordinates, order: np.ndarray
) -> Optimum:
    problem, columns, rows = point.problem, point.problem.columns, point.guess.rows
    if problem.nodes:
        covariance = last.covariance[last.count :, last.count :]
    else:  # As in lme4, the variances then count as known.
        covariance = inverse_information(point.guess.weighted(rows.expected).fixed_information)
    eta, inverse = np.empty(len(order)), point.determinant.precision.slopes
    eta[order] = rows.eta
    unit = math.sqrt(rows.expected.mean()) if problem.response.has_dispersion else 1
    return Optimum(
        point.parameters,
        covariance,
        columns.split(point.parameters.effects),
        [columns.blocks[f, f].of(inverse).copy() for f in range(len(columns.shapes))],
        last.frame.sizes * unit,
        last.frame.units,
        eta,
        -point.value - problem.response.constant_loss(),
        last.has_converged,
        last.is_unique,
        infinite_places(point, covariance, coordinates.least_squares.inverse),
        [coordinates.factors[place].groups.name for place in separating_factors(point)],
    )


_CALL_ORDER = "control", "start", "nAGQ", "subset", "weights", "na.action", "offset", "contrasts"
_DEFAULTS = {"control": None, "start": None, "nAGQ": 1}
GLMER = ModelKind(
    "glmer",
    ("formula", "data", "family", *_CALL_ORDER),
    _fit_glmer,
    {"family": gaussian, **_DEFAULTS},
    GRAMMAR,
)
GLMER_NB = ModelKind(
    "glmer.nb", ("formula", "data", *_CALL_ORDER), _fit_negative_binomial, _DEFAULTS, GRAMMAR
)
