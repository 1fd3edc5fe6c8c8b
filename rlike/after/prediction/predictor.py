"""Predictions on some rows, with their errors and intervals, in R's layout."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.after.coefficients.wald import wald_interval
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.selection import selected
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.errors import ArgumentError, check_level, choose, listing, warn
from rlike.fits.by_row import by_row, linear_predictor
from rlike.fits.capabilities import LinearPredictor
from rlike.fits.covariance import Covariance
from rlike.fits.curves import Mean
from rlike.fits.families.links import Link
from rlike.results.bare import on_rows_of
from rlike.results.base import Fields, Statistic
from rlike.results.tables import Vector


class Prediction(Fields):
    """R's list, from `predict` with `se_fit=True`. Only some models have the last two."""

    fit: Any
    se_fit: Vector
    df: float
    residual_scale: Statistic


class Predictor(NamedTuple):
    """A request for predictions. It holds no training rows, so Dask can ship it."""

    estimates: np.ndarray
    covariance: Covariance
    df: float
    mean_weight: float
    se_fit: bool
    interval: str
    level: float
    terms: list[str] | None = None
    centres: np.ndarray | None = None
    link: Link | None = None  # The link to invert, for predictions on the response's scale.
    # The variance of an observation of weight 1, if the model has a dispersion.
    variance: float | None = None
    # Whether the result includes df, as R's does for `lm`. R also leaves the errors of `lm`
    # unlabelled.
    lists_df: bool = False
    mean: Mean | None = None  # For a mean that is not X b.
    further: tuple[str, ...] = ()  # The variables that `mean` reads, beside those of X.

    @classmethod
    def of(cls, fit: LinearPredictor, se_fit: bool, interval: str, level: float) -> "Predictor":
        interval = choose("interval", interval, ("none", "confidence", "prediction"))
        check_level("level", level)
        df = fit.test_df if np.ndim(fit.test_df) == 0 else np.inf
        return cls(*fit.on_columns(), df, fit.mean_weight, se_fit, interval, level)

    def of_terms(
        self, fit: LinearPredictor, terms: str | list[str] | None, wanted: bool
    ) -> "Predictor":
        if not wanted:
            if terms is not None:
                raise ArgumentError('predict() uses terms only with type="terms".')
            return self
        labels = fit.terms.term_labels
        chosen = labels if terms is None else [terms] if isinstance(terms, str) else list(terms)
        if unknown := set(chosen) - set(labels):
            raise ArgumentError(
                f"{listing(sorted(unknown))} is not among the terms {listing(labels)}."
            )
        centres = np.zeros(fit.design.width)
        if fit.design.intercept:
            centres = sum(fit.source.collect(_column_sums), centres) / fit.census.rows
        return self._replace(terms=chosen, centres=centres)

    def __call__(
        self, matrix: DesignMatrix, weights: np.ndarray | None = None, *, is_new: bool = False
    ) -> Any:
        frame = matrix.frame
        with np.errstate(all="ignore"):
            if self.mean:
                fit, variances = self.mean(matrix, is_new)
            else:
                fit, variances = (self._whole if self.terms is None else self._by_term)(matrix)
                if is_new and (aliasing := self.covariance.aliasing).aliased.size:
                    blank_inestimable(aliasing, self.mean_weight, matrix, fit, variances)
            parts = {"fit": fit}
            if self.interval != "none":
                weights = frame.weights if weights is None else weights
                noise = (self.variance or 0.0) / (1.0 if weights is None else weights)
                total = (variances.T + (noise if self.interval == "prediction" else 0)).T
                bounds = wald_interval(fit, np.sqrt(total), self.df, self.level)
                parts |= {"lwr": bounds[0], "upr": bounds[1]}
            if self.link:
                variances = variances * self.link.slope(fit) ** 2 if self.se_fit else variances
                parts = _on_response_scale(self.link, **parts)
        if self.terms is None and len(parts) > 1:
            results = {"fit": by_row(frame, np.array(list(parts.values())).T, list(parts))}
        else:
            results = {name: self._labelled(matrix, values) for name, values in parts.items()}
        if len(results) == 1 and not self.se_fit:
            return results["fit"]
        errors = by_row(frame, np.sqrt(variances), self.terms)
        is_plain = not is_new and frame.weights is None and self.lists_df
        if self.terms is None and (is_plain or (len(errors) == 1 and not self.link)):
            # R prints these without their labels.
            errors = on_rows_of(errors, np.array(errors))
        scale = {"df": self.df} if self.lists_df else {}
        if self.variance is not None:
            scale["residual.scale"] = Statistic(self.variance**0.5)
        return Prediction({"fit": results.pop("fit"), "se.fit": errors} | results | scale)

    def plus_residuals(self, residuals: Callable[..., np.ndarray], matrix: DesignMatrix) -> Any:
        return self._labelled(matrix, self._by_term(matrix)[0] + residuals(matrix)[:, None])

    def _labelled(self, matrix: DesignMatrix, values: np.ndarray) -> Any:
        result = by_row(matrix.frame, values, self.terms)
        if self.centres is not None:
            result.constant = Statistic(self.centres @ self.estimates)
            result.with_attribute("constant", result.constant)
        return result

    @property
    def _needs_variances(self) -> bool:
        return self.se_fit or self.interval != "none"

    def _whole(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        """The predictions, and their variances."""
        fit = linear_predictor(self.estimates, matrix)
        return fit, matrix.by_row(self.covariance.variances) if self._needs_variances else fit

    def _by_term(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        assert self.terms is not None and self.centres is not None
        design = matrix.design
        blocks = {":".join(block.term): block for block in design.term_blocks}
        fit, variances = np.zeros((2, len(matrix), len(self.terms)))
        for place, block in enumerate(map(blocks.__getitem__, self.terms)):
            own = DesignMatrix(selected(design, [frozenset(block.term)]), matrix.frame)
            estimates, centres = self.estimates[block.span], self.centres[block.span]
            fit[:, place] = own.times(estimates) - centres @ estimates
            if self._needs_variances:
                variances[:, place] = self._term_variances(own, block.span)
        return fit, variances

    def _term_variances(self, own: DesignMatrix, span: slice) -> np.ndarray:
        """The variances of (x - c)'b, for the columns x of one term and their means c."""
        assert self.centres is not None
        centres = np.zeros((len(self.centres), 1))
        centres[span, 0] = self.centres[span]
        if own.design.absorbed:  # Centring would make these sparse columns dense.
            with_centres = self.covariance.times(centres)[span, 0]
            lift = scipy.sparse.eye_array(len(centres), own.design.width, k=-span.start).tocsr()
            uncentred = own.by_row(lambda block: self.covariance.variances(lift @ block))
            return uncentred - 2 * own.times(with_centres) + centres[span, 0] @ with_centres
        kept = self.covariance.aliasing.kept
        places = np.flatnonzero((kept >= span.start) & (kept < span.stop))
        covariance = self.covariance.matrix(places)

        def of_block(block: np.ndarray) -> np.ndarray:
            block = (block - centres[span])[kept[places] - span.start]
            return np.einsum("ij,ij->j", block, covariance @ block)

        return own.by_row(of_block)


def blank_inestimable(
    aliasing: Aliasing, mean_weight: float, matrix: DesignMatrix, *results: np.ndarray
) -> None:
    unknown = ~matrix.by_row(lambda block: aliasing.estimable(block, mean_weight))
    if unknown.any():
        for result in results:
            result[unknown] = np.nan
        aliased = [matrix.design.names[column] for column in aliasing.aliased]
        labels = matrix.frame.labels[unknown].tolist()
        warn(
            f"The fit cannot estimate the rows {listing(labels, 5)}, "
            f"which depend on its aliased coefficients ({listing(aliased, 5)}). They are NA."
        )


def _on_response_scale(link: Link, fit: np.ndarray, **bounds: np.ndarray) -> dict[str, np.ndarray]:
    """If the inverse of the link has a minimum or a pole at 0, no bound may cross 0."""
    means = {"fit": link.inverse(fit)}
    if bounds:
        ends = np.array(list(bounds.values()))
        if link.lowest == 0 or np.isinf(link.inverse(np.zeros(1))).any():
            ends = np.where(ends * fit < 0, 0 * fit, ends)
        means |= zip(bounds, np.sort(link.inverse(ends), axis=0), strict=True)
    return means


def _column_sums(matrix: DesignMatrix) -> np.ndarray:
    return np.asarray(sum(matrix.map_compact(lambda block, _: block.sum(axis=1))))
