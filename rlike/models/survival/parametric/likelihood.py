"""The likelihood of an accelerated failure time model, as sums over blocks of rows.

The parameters are a coefficient for each column of X, and the log of each stratum's scale.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import BLOCK_CELLS, DesignMatrix, spans
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError, FormulaError
from rlike.fits.newton import Derivatives, Maximum, inverse_information, maximise
from rlike.models.survival.columns import Means, aliasing_of
from rlike.models.survival.parametric.distributions import Distribution
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.lifetimes import Lifetimes, no_events, written_arguments
from rlike.numerics.limits import MAX_DENSE_COLUMNS
from rlike.numerics.threads import parallel_map
from rlike.numerics.totals import totals


class Rows(NamedTuple):
    x: np.ndarray  # `x[j]` is a column, less its mean if there is an intercept.
    log_time: np.ndarray
    offset: np.ndarray
    event: np.ndarray
    weights: np.ndarray
    strata: np.ndarray

    def block(self, rows: slice) -> "Rows":
        return Rows(*(one[..., rows] for one in self))


@dataclass(frozen=True, eq=False)
class Lifetime:
    """A design with a distribution. It holds no rows."""

    design: Design
    centres: np.ndarray
    strata: Groups
    distribution: Distribution
    fixed_scale: float  # It is 0 if the scale is estimated.

    @classmethod
    def of(
        cls,
        source: RowSource,
        design: Design,
        strata: Groups,
        distribution: Distribution,
        scale: float,
    ) -> Self:
        if len(strata) > MAX_DENSE_COLUMNS:
            raise DataError(f"Each of the {len(strata):,} strata would need a scale. Group them.")
        centres = np.zeros(design.width)
        if design.intercept and design.width > 1:
            centres[1:] = Means.on_rows(source, design, Groups((), ())).overall[:-1]
        return cls(design, centres, strata, distribution, scale)

    @property
    def scale_count(self) -> int:
        return 0 if self.fixed_scale else len(self.strata)

    @property
    def uncentring(self) -> np.ndarray:
        """The matrix that maps the parameters of the centred columns to those of X."""
        moves = np.eye(self.design.width + self.scale_count)
        moves[:1, : self.design.width] -= self.centres
        return moves

    def rows(self, matrix: DesignMatrix) -> Rows:
        frame = matrix.frame
        start, stop, event, weights, strata = Lifetimes.of(frame, self.strata)
        if start is not None:
            raise FormulaError("survreg() does not take start and stop times. Use coxph().")
        fix = " The model takes its log. Give them a small time, or leave them out with subset=."
        frame.refuse(stop == 0, f"{written_arguments(frame.terms)[0]} is zero on", fix)
        x = matrix.with_design(self.design).whole().T
        x -= self.centres[:, None]
        offset = np.zeros(len(frame)) if frame.offset is None else frame.offset
        return Rows(
            x,
            np.log(stop),
            offset,
            event,
            np.ones(len(frame)) if weights is None else weights,
            strata,
        )

    def scales(self, point: np.ndarray, strata: np.ndarray) -> Any:
        if self.fixed_scale:
            return self.fixed_scale
        scales = np.exp(point[self.design.width :])
        return scales[0] if len(scales) == 1 else scales[strata]

    def by_row(self, point: np.ndarray, rows: Rows) -> list[np.ndarray]:
        scale, eta = self.scales(point, rows.strata), point[: len(rows.x)] @ rows.x + rows.offset
        return self.distribution.derivatives((rows.log_time - eta) / scale, rows.event, scale)

    def spread_out(self, rows: Rows, by_eta: np.ndarray, by_scale: np.ndarray) -> np.ndarray:
        """Turn derivatives by each row's eta and log scale into derivatives by each parameter."""
        return np.vstack(
            [rows.x * by_eta, (rows.strata == np.arange(self.scale_count)[:, None]) * by_scale]
        )

    def derivatives(self, point: np.ndarray, rows: Rows) -> Derivatives:
        with np.errstate(all="ignore"):  # A trial step may overflow, and is then halved.
            value, slope, curvature, *by_scale = (
                one * rows.weights for one in self.by_row(point, rows)
            )
            x, count, width = rows.x, self.scale_count, len(rows.x)
            score, hessian = np.zeros(width + count), np.zeros((width + count,) * 2)
            score[:width], hessian[:width, :width] = x @ slope, (x * curvature) @ x.T
            if count == 1:
                score[width], hessian[width, width] = by_scale[0].sum(), by_scale[1].sum()
                hessian[:width, width] = x @ by_scale[2]
            elif count:
                columns = (*by_scale[:2], *(x * by_scale[2]))
                sums = totals(rows.strata, count, columns)
                score[width:], hessian[width:, width:] = sums[0], np.diag(sums[1])
                hessian[:width, width:] = sums[2:]
            hessian[width:, :width] = hessian[:width, width:].T
            return Derivatives(value.sum(), score, -hessian)


class Search(NamedTuple):
    """The maximum is that for log T and the centred columns, so that units do not matter."""

    model: Lifetime
    maximum: Maximum
    aliasing: Aliasing  # The aliasing of the columns of X.
    events: int
    log_jacobian: float  # Adding this turns the log-likelihood of log T into that of T.

    @property
    def log_likelihood(self) -> float:
        return float(self.maximum.last.value + self.log_jacobian)

    @property
    def parameter_count(self) -> int:
        return self.aliasing.rank + self.model.scale_count


def search(source: RowSource, model: Lifetime, start: np.ndarray | None, most_steps: int) -> Search:
    """`start` has the coefficients of X, and may have the log scales too."""
    total, width = _summing(source, model), model.design.width
    moments = total(_moments, partial(np.sum, axis=0))
    products, (weight, events, log_times) = moments[: width + 1], moments[width + 1 :, 0]
    if not events:
        raise no_events(model.design.terms)
    if model.design.intercept:
        centred = products[1:width, 1:width]
        aliasing = aliasing_of(centred, np.sqrt(centred.diagonal()), model.centres[1:])
    else:
        aliasing = aliasing_of(products[:width, :width], np.sqrt(products.diagonal()[:width]), None)
    kept, point = aliasing.kept, np.zeros(width + model.scale_count)
    point[kept] = inverse_information(products[np.ix_(kept, kept)]) @ products[kept, width]
    variance = (products[width, width] - point[:width] @ products[:width, width]) / weight
    point[width:] = np.log(max(variance, 1e-4)) / 2
    if start is not None:
        point[: len(start)] = start
        point[aliasing.aliased] = 0
        point[:1] += point[:width] @ model.centres

    def derivatives(at: np.ndarray) -> Derivatives:
        return total(partial(model.derivatives, at), Derivatives.merge)  # type: ignore[no-any-return]

    maximum = maximise(derivatives, point, held=aliasing.aliased.tolist(), most_steps=most_steps)
    if not maximum.first.is_finite:
        raise DataError("The likelihood overflows at the start. Check init, scale and the offset.")
    return Search(model, maximum, aliasing, int(events), -log_times)


def _moments(rows: Rows) -> np.ndarray:
    """The cross-products of [X y], then rows with the total weight, the events, and their y."""
    both = np.vstack([rows.x, rows.log_time - rows.offset])
    observed = rows.weights * rows.event
    sums = np.array([rows.weights.sum(), rows.event.sum(), observed @ rows.log_time])
    return np.vstack([(both * rows.weights) @ both.T, sums[:, None].repeat(len(both), axis=1)])


def _summing(source: RowSource, model: Lifetime) -> Callable[[Any, Any], Any]:
    """A function that makes a pass over the rows. Rows in memory are prepared only once."""
    if source.is_lazy:
        return lambda function, merge: source.reduce(
            partial(_of_matrix, model, function, merge), merge
        )
    return partial(_of_blocks, model.rows(source.in_memory("survreg()")))


def _of_matrix(model: Lifetime, function: Any, merge: Any, matrix: DesignMatrix) -> Any:
    return _of_blocks(model.rows(matrix), function, merge)


def _of_blocks(rows: Rows, function: Callable[[Rows], Any], merge: Any) -> Any:
    blocks = spans(len(rows.event), max(BLOCK_CELLS // (len(rows.x) + 12), 1000))
    if len(blocks) == 1:
        return function(rows)
    return merge(list(parallel_map(lambda block: function(rows.block(block)), blocks)))
