"""Reading a response as a family needs it, and refusing one outside its range."""

import numpy as np

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import DataError, listing
from rlike.fits.families.distributions import Binomial, Observed, ResponseSums
from rlike.fits.families.family import Family
from rlike.language.values.kinds import Factor, is_text, numbers


def observe(family: Family, matrix: DesignMatrix) -> Observed:
    frame, distribution = matrix.frame, family.distribution
    label, weights, trials = str(frame.terms.response), frame.weights, frame.weights
    is_binomial, eta_start = isinstance(distribution, Binomial), _eta_start(family, frame)
    if is_binomial and is_text(fitted := matrix.design.prototypes[label]):
        y = _successes(family, fitted, matrix)  # type: ignore[arg-type]
        return Observed(y, weights, trials, frame.offset, True, eta_start)
    columns = frame.responses()
    if len(columns) > 1 + is_binomial:
        wanted = "one, or two as in cbind(successes, failures)" if is_binomial else "one"
        raise DataError(
            f"The response {label!r} has {len(columns)} columns, but "
            f"{family.family} takes {wanted}."
        )
    y = columns[0]
    if len(columns) == 2:
        rule = "counts successes and failures, so none may be negative"
        frame.refuse((columns < 0).any(axis=0), f"The response {label!r} {rule}. See", "")
        trials = y + columns[1]
        y = y / np.where(trials > 0, trials, 1)
        weights = trials if weights is None else weights * trials
    is_binary = is_binomial and np.count_nonzero(y == 1) + np.count_nonzero(y == 0) == len(y)
    if not is_binary and (outside := distribution.excludes(y)).any():
        if weights is not None and is_binomial:  # As in R, a row without trials may be anything.
            y, outside = np.where(weights > 0, y, 0), outside & (weights > 0)
        fix = " For counts, write cbind(successes, failures)." if is_binomial else ""
        rule = f"must be {distribution.allowed} for {family.family}"
        frame.refuse(outside, f"The response {label!r} {rule}. See", fix)
    return Observed(y, weights, trials, frame.offset, is_binary, eta_start)


def _successes(family: Family, fitted: Factor, matrix: DesignMatrix) -> np.ndarray:
    """1 where the response has the second of its two levels, and 0 where it has the first."""
    label, levels = str(matrix.frame.terms.response), fitted.in_order().levels
    if len(levels) != 2:
        raise DataError(
            f"The response {label!r} has the levels {listing(levels)} on the rows in use, but "
            f'{family.family} needs exactly two. Name the success: {label} == "{levels[-1]}".'
        )
    value = matrix.frame.value(label)
    if not isinstance(value, Factor):  # A partition without rows has no type of its own.
        return np.zeros(len(value))
    return value.lookup([float(level == levels[1]) for level in value.levels], np.nan)


def _eta_start(family: Family, frame: ModelFrame) -> np.ndarray | None:
    for name in ("etastart", "mustart"):
        if f"({name})" in frame.variables:
            given = numbers(frame.value(f"({name})"), name)
            if given.ndim > 1:
                raise DataError(f"{name} must be one column, not a matrix.")
            with np.errstate(all="ignore"):
                return given if name == "etastart" else family.link_record.function(given)
    return None


def response_sums(family: Family, observed: Observed) -> ResponseSums:
    y, weights, offset = observed.y, observed.weights, observed.offset
    count = len(y) if weights is None else int(np.count_nonzero(weights))
    weight, total = count if weights is None else float(weights.sum()), observed.total(y)
    magnitude = observed.total(np.abs(y)) if family.distribution.lowest < 0 else total
    with np.errstate(all="ignore"):
        exposure = weight if offset is None else observed.total(np.exp(offset))
    fractional = family.distribution.fractional(observed)
    return ResponseSums(count, weight, total, magnitude, exposure, fractional)
