"""Local regression by scikit-misc, which wraps the same netlib routines as R.

Where its results differ from R's, this corrects them: see the comments.
"""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.errors import DataError, MissingExtraError

# The library's own standard errors take time and memory in proportion to the square of the rows.
_MOST_ROWS_FOR_ERRORS = 5000
_ERRORS_AT_ONCE = 2000
_NOISE_FITS = 100
ADVICE = "Use a larger span or a lower degree, since too few distinct values lie near."
_SINGULAR = re.compile("singularities|pseudoinverse|reciprocal condition|k-d tree limited|trL")


class Smoothing(NamedTuple):
    """The arguments of R's `loess` and `loess.control`."""

    span: float = 0.75
    degree: int = 2
    iterations: int = 1  # More than one makes it robust.
    parametric: tuple[bool, ...] = (False,)
    drop_square: tuple[bool, ...] = (False,)
    normalize: bool = True
    surface: str = "interpolate"
    cell: float = 0.2
    statistics: str = "approximate"
    trace_hat: str = "exact"

    @property
    def local_parameters(self) -> int:
        count = len(self.drop_square)
        return math.comb(count + self.degree, count) - (self.degree == 2) * sum(self.drop_square)


class Statistics(NamedTuple):
    """Of the smoother matrix L. The deltas are the traces of (I - L)(I - L)' and of its square."""

    enp: float
    trace: float
    one_delta: float
    two_delta: float


@dataclass(frozen=True, eq=False)
class LocalRegression:
    """Each part is computed when it is asked for: the statistics cost far more than the curve."""

    x: np.ndarray  # A row for each predictor.
    y: np.ndarray
    weights: np.ndarray
    smoothing: Smoothing

    def __post_init__(self) -> None:
        span, needed = self.smoothing.span, self.smoothing.local_parameters + 1
        if (near := self._near) <= needed:
            raise DataError(
                f"A span of {span:g} takes in {near} of the {len(self.y)} rows, but each local fit "
                f"needs more than {needed}. Use a larger span or a lower degree."
            )

    @property
    def _near(self) -> int:
        """The rows in a neighbourhood. The margin is for a product that rounds to below a whole."""
        return math.floor(self.smoothing.span * len(self.y) + 1e-9)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_model"}

    @cached_property
    def _positive_weights(self) -> np.ndarray:
        """At most 1, and never quite 0, so that they can be divided out again."""
        return np.asarray(np.maximum(self.weights / self.weights.max(), 1e-200))

    def _fit(self, y: np.ndarray, **changes: Any) -> tuple[Any, str | None]:
        """The library's fit, and its complaint if a local fit was singular."""
        try:
            from skmisc.loess import loess
        except ImportError as error:
            raise MissingExtraError(
                "loess needs scikit-misc. Install rlike's loess extra, rlike[loess]: in a clone, "
                'pip install ".[loess]".'
            ) from error
        quick = {"iterations": 1, "statistics": "approximate", "trace_hat": "approximate"}
        options: dict[str, Any] = self.smoothing._asdict() | quick | changes
        options["iterations"] -= 1  # It does not count the first fit.
        options["family"] = "symmetric" if options["iterations"] else "gaussian"
        options |= {name: list(options[name]) for name in ("parametric", "drop_square")}
        model = loess(_by_column(self.x), y.copy(), self._positive_weights.copy(), **options)
        try:
            model.fit()
        except ValueError as error:  # It raises what R only warns of, but finishes the fit.
            text = error.args[0]
            return model, text.decode() if isinstance(text, bytes) else str(text)
        return model, None

    @cached_property
    def _model(self) -> tuple[Any, str | None]:
        return self._fit(self.y, iterations=self.smoothing.iterations)

    @cached_property
    def fitted(self) -> np.ndarray:
        model, complaint = self._model
        values = np.array(model.outputs.fitted_values)
        if not np.isfinite(values).all() or (complaint and not _SINGULAR.search(complaint)):
            raise DataError(f"The local fits fail ({(complaint or 'NaN').strip()}). {ADVICE}")
        return values

    @property
    def is_singular(self) -> bool:
        """Whether some local fit needed a pseudoinverse, or the cells ran out."""
        return len(self.fitted) > 0 and self._model[1] is not None

    @cached_property
    def robust(self) -> np.ndarray:
        """The factors by which the last iteration lowered the weights."""
        if self.smoothing.iterations == 1:
            return np.ones(len(self.y))
        return np.array(self._model[0].outputs.robust) / self._positive_weights

    @cached_property
    def divisor(self) -> np.ndarray:
        return np.array(self._model[0].outputs.divisor[: len(self.x)])

    @cached_property
    def statistics(self) -> Statistics:
        exactness = {"statistics": self.smoothing.statistics, "trace_hat": self.smoothing.trace_hat}
        model = self._fit(self.y, **exactness)[0]
        found = model.outputs
        return Statistics(found.enp, found.trace_hat, found.one_delta, found.two_delta)

    @cached_property
    def scale(self) -> float:
        """For a robust fit, from the pseudovalues of Cleveland, Grosse and Shyu (1992).

        The library counts the weights twice in those.
        """
        residuals = self.y - self.fitted
        if self.smoothing.iterations > 1:
            sizes = np.abs(residuals) * np.sqrt(self.weights)
            with np.errstate(all="ignore"):
                slopes = np.sqrt(self.robust) * (1 - 5 * (sizes / (6 * np.median(sizes))) ** 2)
                values = self.fitted + self.robust * residuals / slopes.mean()
            if np.isfinite(values).all():  # Or else most rows are fitted exactly.
                model = self._fit(values)[0]
                residuals = values - model.outputs.fitted_values
        df = self.statistics.one_delta  # Its approximation fails if the curve meets every point.
        return math.sqrt(self.weights @ residuals**2 / df) if df > 0 else math.nan

    def predictions(self, x: np.ndarray, with_variances: bool = False) -> np.ndarray:
        """The curve at new points and, below it, its variance for an error variance of 1."""
        found, is_direct = np.full((2, x.shape[1]), np.nan), self.smoothing.surface == "direct"
        # An interpolated surface ends where the data end.
        is_inside = (self.x.min(axis=1) <= x.T) & (self.x.max(axis=1) >= x.T)
        known = np.flatnonzero((np.isfinite(x.T) if is_direct else is_inside).all(axis=1))
        if not len(self.fitted) or not len(known):
            return found
        if is_direct:
            found[:, known] = np.transpose([self._local_fit(point) for point in x.T[known]])
            return found
        found[0, known] = _predicted(self._model[0], x[:, known], False)
        if with_variances:
            found[1, known] = self._variances(x[:, known])
        return found

    def _local_fit(self, point: np.ndarray) -> tuple[float, float]:
        """One polynomial, with tricube weights. The library's squares the user's weights here."""
        used, gaps = self.smoothing, (self.x.T - point) / self.divisor
        distances = np.linalg.norm(gaps[:, ~np.array(used.parametric)], axis=1)
        radius = np.partition(distances, self._near - 1)[self._near - 1]
        rows = np.flatnonzero((distances < radius) & (self.weights > 0))
        if not len(rows):
            return math.nan, math.nan
        weights = self.weights[rows]
        roots = np.sqrt((1 - (distances[rows] / radius) ** 3) ** 3 * weights * self.robust[rows])
        powers = [
            list(one)
            for degree in range(used.degree + 1)
            for one in combinations_with_replacement(range(len(point)), degree)
            if not (degree == 2 and one[0] == one[1] and used.drop_square[one[0]])
        ]
        columns = np.array([gaps[rows][:, one].prod(axis=1) * roots for one in powers])
        norms = np.linalg.norm(columns, axis=1)
        norms[norms == 0] = 1
        shares = np.linalg.pinv(columns.T / norms, rcond=1e-13)[0] / norms[0] * roots
        return float(shares @ self.y[rows]), float(shares**2 @ (1 / weights))

    def _variances(self, x: np.ndarray) -> np.ndarray:
        # The library's own errors square the weights, and fail on any fit that is not ordinary.
        is_ordinary = self.smoothing.degree and self._model[0].outputs.residual_scale > 0
        is_small = len(self.y) <= _MOST_ROWS_FOR_ERRORS
        if np.ptp(self.weights) or self.is_singular or not (is_ordinary and is_small):
            return self._variances_by_cell(x)
        parts = np.array_split(x, math.ceil(x.shape[1] / _ERRORS_AT_ONCE), axis=1)
        errors = np.concatenate([_predicted(self._model[0], part, True) for part in parts])
        return np.asarray(errors**2 / self.weights[0])

    def _variances_by_cell(self, x: np.ndarray) -> np.ndarray:
        """Smoothing the indicator of a cell of rows gives the share that its mean has in a value.

        That is all of the variance if each cell holds one value of x. Otherwise the small rest is
        estimated, by smoothing noise from which the cells' means were taken.
        """

        def smoothed(y: np.ndarray) -> np.ndarray:
            return _predicted(self._fit(y)[0], x, False)

        (cells, are_exact), variances = self._cells(), np.zeros(x.shape[1])
        totals = np.bincount(cells, self.weights)
        for cell in np.flatnonzero(totals):
            variances += smoothed(1.0 * (cells == cell)) ** 2 / totals[cell]
        random, weights = np.random.default_rng(0), np.where(self.weights, self.weights, np.inf)
        for _ in range(0 if are_exact else _NOISE_FITS):
            noise = random.normal(size=len(cells)) / np.sqrt(weights)
            means = np.bincount(cells, noise * self.weights) / np.where(totals, totals, 1)
            variances += smoothed(noise - means[cells]) ** 2 / _NOISE_FITS
        return variances

    def _cells(self) -> tuple[np.ndarray, bool]:
        """Each distinct row if there are few, and else cells that are both small and narrow."""
        distinct, cells = np.unique(self.x, axis=1, return_inverse=True)
        count = 64 if len(self.x) == 1 else 256
        if distinct.shape[1] <= 4 * count or len(self.y) <= _MOST_ROWS_FOR_ERRORS:
            return np.asarray(cells.ravel()), True
        unit = (self.x.T - self.x.min(axis=1)) / np.ptp(self.x, axis=1)
        ranks = np.argsort(scipy.spatial.KDTree(unit).indices)
        keys = np.vstack(
            [ranks * count // len(ranks), np.floor(unit.T * count ** (1 / len(unit.T)))]
        )
        return np.unique(keys, axis=1, return_inverse=True)[1].ravel(), False


def _by_column(x: np.ndarray) -> np.ndarray:
    """The library wants the shape of a row for each case, but reads the memory by predictor."""
    return np.array(x, dtype=float, order="C").reshape(x.shape[::-1])


def _predicted(model: Any, x: np.ndarray, errors: bool) -> np.ndarray:
    """A copy, since the library frees its own. The errors are for a scale of 1."""
    found = model.predict(_by_column(x), stderror=errors)
    return np.array(found.stderr) / found.residual_scale if errors else np.array(found.values)
