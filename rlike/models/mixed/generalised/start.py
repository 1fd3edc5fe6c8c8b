"""Where the search starts: a few rounds of penalised quasi-likelihood (Schall 1991).

Each round is one step for β and u together, after which each variance becomes its effects' sum
of squares over their degrees of freedom. A round costs a third of a step of the search.
"""

import math

import numpy as np

from rlike.models.mixed.generalised.modes import Guess, Parameters, Problem, Weighted
from rlike.models.mixed.generalised.response import RowLosses

_MAX_ROUNDS = 12
_SETTLED = 0.15  # The rounds may stop once no log standard deviation changes by this much.
# A dispersion below this share of the one about the overall mean is only rounding error.
_EXACT = 1e-13
# With these links, η has no units and is of about size 1.
_UNITLESS = ("logit", "probit", "cloglog", "cauchit", "log")
# No standard deviation shrinks below this share of the standard error of one group's effect. At 0
# the search would have no slope.
_SMALLEST = 0.5


def first_guess(problem: Problem) -> Parameters | None:
    """The starting parameters, or None if no β gives means in the family's range."""
    if not (guess := _from_responses(problem)):
        return None
    columns, response = problem.columns, problem.response
    counts = np.array([groups for width, groups in columns.shapes for _ in range(width)])
    for _ in range(_MAX_ROUNDS):
        weighted = guess.weighted(guess.rows.expected)
        step = weighted.step(guess.gradient, guess.rows.slopes)
        guess = guess.moved(step) or guess
        root, spread, fixed, effects = guess.parameters
        squares = np.concatenate([(part * part).sum(axis=1) for part in columns.split(effects)])
        df = counts * np.maximum(
            1 - columns.mean_diagonal(weighted.precision.slopes).diagonal(), 1e-9
        )
        information = columns.mean_diagonal(weighted.products).diagonal()
        smallest = np.minimum(_SMALLEST / np.sqrt(information) / root.diagonal(), 1)
        ratios = np.maximum(np.sqrt(squares / df), smallest)
        change = 0.0
        if response.has_dispersion:
            left = max(response.size - df.sum() - len(fixed), response.size / 10)
            change = math.log(max(2 * guess.rows.total / left, 1e-8))
        moved = columns.times(np.diag(1 / ratios), effects)
        guess = guess.rescaled(Parameters(root * ratios, spread + change, fixed, moved))
        if np.abs(np.log(ratios)).max() + abs(change) < _SETTLED and step.decrement < columns.size:
            break
    return guess.parameters


def fits_exactly(problem: Problem, guess: Parameters) -> bool:
    return guess.spread < problem.response.null_spread + math.log(_EXACT)


def _from_responses(problem: Problem) -> Guess | None:
    """The first step: as in `glm`, from means near the responses, or else from their mean."""
    response, columns = problem.response, problem.columns
    family, observed = response.family, response.observed
    means, spread = family.distribution.start(observed), response.null_spread
    offset = 0 if observed.offset is None else observed.offset
    for size in (1, 0):  # The second try leaves out the random effects.
        mu = means if size else np.full(len(means), response.mean)
        rows = RowLosses(response, family.link_record.function(mu), spread)
        if not rows.is_valid:
            continue
        deviation = 1.0 if family.link in _UNITLESS else rows.expected.mean() ** -0.5
        root = np.eye(columns.width) * deviation
        slopes = rows.expected * (offset - rows.eta) + size * rows.slopes
        gradient = columns.times(size * root, columns.z.sums(slopes))
        step = Weighted(problem, size * root, rows.expected).step(gradient, slopes)
        guess = Guess(problem, Parameters(root, spread, np.asarray(step.fixed), step.effects))
        if guess.rows.is_valid and np.isfinite(guess.gradient).all():
            return guess
    return None
