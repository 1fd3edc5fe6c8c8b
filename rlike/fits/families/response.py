"""Reading a response as a family needs it, and refusing one outside its range."""

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import DataError, listing
from rlike.fits.families.distributions import Binomial, Observed, Tally
from rlike.fits.families.family import Family
from rlike.language.values.kinds import Factor, is_text


def observe(family: Family, matrix: DesignMatrix) -> Observed:
    frame, distribution = matrix.frame, family.distribution
    label, weights, trials = str(frame.terms.response), frame.weights, frame.weights
    is_binomial = isinstance(distribution, Binomial)
    if is_binomial and is_text(fitted := matrix.design.prototypes[label]):
        return Observed(_successes(family, fitted, matrix), weights, trials, frame.offset, True)  # type: ignore[arg-type]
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
    return Observed(y, weights, trials, frame.offset, is_binary)


def _successes(family: Family, fitted: Factor, matrix: DesignMatrix) -> np.ndarray:
    """1 at the second of two levels."""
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


def tally(family: Family, observed: Observed) -> Tally:
    y, weights, _, offset, _ = observed
    count = len(y) if weights is None else int(np.count_nonzero(weights))
    weight = count if weights is None else float(weights.sum())
    with np.errstate(all="ignore"):
        exposure = weight if offset is None else observed.total(np.exp(offset))
    return Tally(
        count, weight, observed.total(y), exposure, family.distribution.fractional(observed)
    )
