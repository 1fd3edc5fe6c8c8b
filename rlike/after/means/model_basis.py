"""What a model supplies for marginal means. The grid, the averaging and the tests are shared."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlike.after.means.scales import Scale, scale_of
from rlike.arguments.matching import full_name, no_such_argument, parameters_of
from rlike.dispatch import generic, method
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.errors import inapplicable
from rlike.fits.capabilities import LinearPredictor
from rlike.fits.covariance import Covariance

# One number, or a function of rows that have a weight for each kept parameter.
DegreesOfFreedom = float | Callable[[np.ndarray], np.ndarray]
# On the rows of a matrix: values [row, outcome], and their gradients [row, outcome, parameter].
Predictions = Callable[[DesignMatrix], tuple[np.ndarray, np.ndarray]]


class PseudoFactor(NamedTuple):
    """A factor of the grid that is no predictor: it tells apart several outcomes of one row."""

    name: str
    levels: Sequence[str]
    comes_first: bool = False  # Among the grid's variables. Otherwise it comes last.


@dataclass(frozen=True, eq=False)
class ModelBasis:
    """By default the grid holds X b plus the offset. A model may give `predictions` instead."""

    covariance: Covariance  # The covariance of the fit's parameters. A user's `vcov` replaces it.
    df: DegreesOfFreedom
    df_method: str | None = None  # The method's name, where `df` is an approximation.
    scale: Scale | None = None  # None if the values are on the response's scale.
    # The heading of the values. Tables of means show this default as "emmean".
    heading: str = "prediction"
    caveat: str | None = None  # A note under means, but not under their differences.
    further: tuple[str, ...] = ()  # Labels of variables that join the grid but are not in X.
    # The aliasing of X, which tells which rows can be estimated.
    column_aliasing: Aliasing | None = None
    to_columns: np.ndarray | None = None  # The matrix from the parameters to b, unless they are b.
    predictions: Predictions | None = None
    outcomes: PseudoFactor | None = None  # If `predictions` has more than one for each row.


@generic
def model_basis(fit: Any, **options: Any) -> ModelBasis:
    """A model's own keywords are taken by `emmeans` and by every function that makes a grid."""


@method(model_basis, LinearPredictor)
def linear_basis(fit: LinearPredictor) -> ModelBasis:
    """The basis for X b. A model that differs in a few fields replaces just those."""
    return ModelBasis(
        fit.covariance,
        fit.contrast_df if np.ndim(fit.means_df) else fit.means_df,
        scale=scale_of(fit),
        caveat=fit.means_caveat,
        column_aliasing=fit.column_aliasing,
        to_columns=fit.to_columns,
    )


def basis_for(caller: Callable[..., Any], fit: Any, options: Mapping[str, Any]) -> ModelBasis:
    """The fit's basis. Errors name the function that the user called."""
    methods = model_basis.methods  # type: ignore[attr-defined]
    if (chosen := methods.dispatch(type(fit))) is methods.dispatch(object):
        raise inapplicable(caller.__name__, fit)
    _, *own = parameters_of(chosen).named
    for keyword in options:
        if full_name(keyword, own, caller.__name__) is None:
            raise no_such_argument(caller.__name__, keyword, [*parameters_of(caller).named, *own])
    return model_basis(fit, **options)
