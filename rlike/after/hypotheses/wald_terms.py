"""Type II and type III Wald tests of terms, with any covariance."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from rlike.after.coefficients.chosen_covariance import chosen_covariance, unit_rows
from rlike.after.hypotheses.hypotheses import standardised
from rlike.after.hypotheses.nested import nested_test
from rlike.engine.design.design import INTERCEPT, Design, TermColumns
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.least_squares.solve import solve
from rlike.engine.least_squares.triangle import triangle
from rlike.fits.capabilities import LinearPredictor
from rlike.numerics.limits import MAX_DENSE_COLUMNS, check_cells


def wald_term_tests(
    fit: LinearPredictor, kind: str, vcov: Any = None
) -> tuple[list[str], dict[str, Any]]:
    """The terms and their tests. `kind` is "II" or "III", and "III" tests the intercept too."""
    chosen = chosen_covariance(fit, vcov)
    if fit.to_columns is None:  # The user's covariance may then cover only the tested columns.
        effects = wald_effects(fit, kind, fit.estimates, chosen.of)
    else:
        estimates, covariance = fit.on_columns(chosen.whole())
        effects = wald_effects(fit, kind, estimates, covariance.of)
    df = list(map(len, effects.values()))
    squares = [one @ one if len(one) else np.nan for one in effects.values()]
    return list(effects), {"Df": df, "Chisq": squares, "Pr(>Chisq)": nested_test(squares, df)[1]}


def wald_effects(
    fit: LinearPredictor,
    kind: str,
    estimates: np.ndarray,
    covariance: Callable[[np.ndarray], np.ndarray],
    *,
    is_crossed: bool = False,
) -> dict[str, np.ndarray]:
    """For each term, the combinations that it tests, standardised given those that it takes as 0.

    Where a factor is in an interaction, type III is as if all contrasts summed to zero.
    `is_crossed` says that every term, even the intercept, is in such an interaction, as it is with
    a within-subjects factor.
    """
    design = fit.design
    check_cells(design.width, design.width, "The tested covariance", MAX_DENSE_COLUMNS**2)
    has_intercept = (kind == "III" or is_crossed) and INTERCEPT in fit.names
    blocks = design.blocks if has_intercept else design.term_blocks
    is_averaged = kind == "III" and any(
        (is_crossed or len(term) > 1) and design.factors.keys() & term
        for term in design.terms.terms
    )
    effects = {}
    for block in blocks:
        relatives = [one for one in blocks if kind == "II" and set(one.term) > set(block.term)]
        if is_averaged:
            given, tested = np.zeros((0, design.width)), averaged_term(design, block)
        else:
            given = unit_rows([at for one in relatives for at in one.columns], design.width)
            tested = unit_rows(block.columns, design.width)
        if fit.column_aliasing.aliased.size:
            given, tested = _estimable_parts(fit.column_aliasing, given, tested)
        both = np.vstack([given, tested]) if len(tested) else tested
        statistics = standardised(both @ estimates, covariance(both))
        effects[":".join(block.term) or INTERCEPT] = statistics[len(given) :]
    return effects


def averaged_term(design: Design, block: TermColumns) -> np.ndarray:
    """The hypotheses that a term is zero, averaged evenly over the levels of other factors."""
    own = {part.label: part for part in block.parts}
    numeric = own.keys() - design.factors.keys()
    rows = np.zeros((len(block.columns), design.width))
    for other in design.blocks:
        parts = {part.label: part for part in other.parts}
        if parts.keys() - design.factors.keys() != numeric:
            continue
        # For each variable, the matrix that takes the columns of `other` to those of the term.
        shares: list[Any] = [np.ones((1, 1))]
        for label in design.terms.variables:
            is_coded = label in parts and label not in numeric
            coding = np.asarray(parts[label].coding) if is_coded else None
            if label in numeric:
                shares.append(np.eye(len(own[label].names)))
            elif label in own:
                levels = np.ones((1, len(design.factors[label].levels)))
                by_level = (levels if coding is None else coding).T
                shares.append(_coordinates(np.asarray(own[label].coding)) @ by_level)
            elif coding is not None:
                shares.append(coding.mean(axis=1)[None])
        rows[:, other.span] = reduce(np.kron, shares[::-1])
    return rows


def _coordinates(coding: np.ndarray) -> np.ndarray:
    """The matrix from a value at each level to the coefficients. Contrasts disregard the mean."""
    if len(coding) == coding.shape[1]:
        return np.eye(len(coding))
    return np.asarray(np.linalg.pinv((coding - coding.mean(axis=1, keepdims=True)).T))


def _estimable_parts(
    aliasing: Aliasing, given: np.ndarray, tested: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The estimable part of `given`, and what `tested` adds to it, when columns are aliased.

    The coefficients that the hypotheses leave free are fitted first, then those of `tested`, then
    those of `given`. The effects of the last two groups are the estimable combinations.
    """
    # Any rows that obey the columns' dependencies serve in place of X.
    width = len(aliasing.norms)
    upper = np.zeros((aliasing.rank, width))
    upper[:, aliasing.kept], upper[:, aliasing.aliased] = (
        np.eye(aliasing.rank),
        aliasing.dependencies,
    )
    upper *= aliasing.norms[aliasing.kept, None]
    both = np.vstack([tested, given])
    free = np.flatnonzero(~both.any(axis=0))
    bound = np.flatnonzero(both.any(axis=0))
    basis = np.linalg.qr(both[:, bound].T, mode="complete")[0]
    moves = np.hstack([basis[:, len(both) :], np.linalg.pinv(both[:, bound])])
    moves[np.abs(moves) < 1e-12] = 0  # Rounding must not make a column of zeros look real.
    columns = np.hstack([upper[:, free], upper[:, bound] @ moves, upper])
    refit = solve(triangle(columns), width, aliasing.tolerance)
    is_given = refit.kept >= width - len(given)
    is_tested = ~is_given & (refit.kept >= width - len(both))
    return refit.effects[is_given], refit.effects[is_tested]
