"""Predictions, their standard errors and their intervals."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rlike.data.user_table import UserTable
from rlike.data.values import numbers, take
from rlike.design.matrix import DesignMatrix
from rlike.design.recipe import Recipe
from rlike.design.request import as_expression
from rlike.dispatch import generic, method
from rlike.errors import ArgumentError, DataError, check_level, choose, listing, warn
from rlike.fits.by_row import by_row, linear_predictor
from rlike.fits.capabilities import LinearPredictor
from rlike.formulas.caller import Caller
from rlike.formulas.evaluate import Evaluator
from rlike.formulas.memory import Memory
from rlike.formulas.namespace import Captured, Namespace
from rlike.formulas.parse import parse
from rlike.formulas.syntax import names_in
from rlike.inference.wald import wald_interval
from rlike.linalg.solve import Solution
from rlike.results.base import Fields, Statistic
from rlike.results.tables import UnnamedVector
from rlike.rows.opening import is_lazy, map_table


@generic
def predict(
    object: Any,
    newdata: Any = None,
    *,
    se_fit: bool = False,
    interval: str = "none",
    level: float = 0.95,
    type: str | None = None,
    terms: str | list[str] | None = None,
    weights: Any = None,
    **options: Any,
) -> Any:
    """Predict for new data, or for the rows of the fit.

    `interval` is "confidence" for the mean, or "prediction" for a new observation, whose
    variance is divided by `weights`. `type="terms"` gives each term's centred share, for all
    terms or those in `terms`. `se_fit=True` returns R's list: fit, se_fit, df, residual_scale.

    >>> predict(lm("dist ~ speed", data=cars), data_frame(speed=[21]), interval="confidence")
           fit      lwr      upr
    1 65.00149 58.59738 71.40559
    """


@method(predict, LinearPredictor)
def _predict(
    model: LinearPredictor,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    level: float = 0.95,
    type: str = "response",
    terms: str | list[str] | None = None,
    weights: Any = None,
) -> Any:
    interval = choose("interval", interval, ("none", "confidence", "prediction"))
    by_term = choose("type", type, ("response", "terms")) == "terms"
    check_level("level", level)
    predictor = _Predictor.of(model, se_fit, interval, level)
    if by_term:
        predictor = predictor.of_terms(model, terms)
    if interval == "prediction" and weights is None and model.is_weighted and newdata is not None:
        warn("The fit is weighted, but the intervals assume a weight of 1. Pass weights=.")
    needed, scope = model.recipe.columns(), {} if weights is None else Caller(predict).scope
    if model.source.is_lazy if newdata is None else is_lazy(newdata):
        if se_fit or (by_term and interval != "none") or not isinstance(weights, str | None):
            raise ArgumentError("With Dask data, ask for interval=, and give weights= as R text.")
        if newdata is None and weights is not None:
            raise ArgumentError("With Dask data, weights= needs newdata= too.")
        needed, scope = needed | set(names_in(parse(weights or "1"))), {}
    if newdata is not None:
        task = partial(predictor.on_new_data, model.recipe, weights, scope)
        return map_table(task, newdata, needed)
    if weights is None:
        return model.source.map_rows(predictor)
    matrix = model.source.in_memory("predict")
    return predictor(matrix, _row_weights(weights, model.source.columns.extended(), scope, matrix))  # type: ignore[attr-defined]


def _row_weights(
    given: Any, columns: UserTable, scope: Any, matrix: DesignMatrix
) -> np.ndarray | None:
    if given is None:
        return None
    captured = Captured()
    node = as_expression("weights", given, captured)
    weights = numbers(
        Evaluator(Namespace(columns, scope, captured), Memory(), None)(node), "weights"
    )
    if len(weights) not in (1, len(matrix.frame.index)) or (weights < 0).any():
        raise DataError("weights must be one number, or one for each row, and not negative.")
    return weights if len(weights) == 1 else take(weights, matrix.frame.rows)


@dataclass(frozen=True)
class _Predictor:
    """A request for predictions. It holds no training rows, so Dask can ship it."""

    estimates: np.ndarray
    solution: Solution
    variance: float
    df: int
    mean_weight: float
    se_fit: bool
    interval: str
    level: float
    terms: list[str] | None = None
    centres: np.ndarray | None = None

    @classmethod
    def of(cls, fit: LinearPredictor, se_fit: bool, interval: str, level: float) -> "_Predictor":
        return cls(
            fit.estimates,
            fit.solution,
            fit.dispersion,
            fit.df_residual,
            fit.mean_weight,
            se_fit,
            interval,
            level,
        )

    def of_terms(self, fit: LinearPredictor, terms: str | list[str] | None) -> "_Predictor":
        labels = fit.terms.term_labels
        chosen = labels if terms is None else [terms] if isinstance(terms, str) else list(terms)
        if unknown := set(chosen) - set(labels):
            raise ArgumentError(
                f"{listing(sorted(unknown))} is not among the terms {listing(labels)}."
            )
        centres = np.zeros(fit.design.width)
        if fit.design.intercept:
            centres = sum(fit.source.collect(_column_sums), centres) / fit.census.rows
        return replace(self, terms=chosen, centres=centres)

    def on_new_data(self, recipe: Recipe, weights: Any, scope: Any, newdata: Any) -> Any:
        columns = UserTable(newdata, "newdata")
        matrix = recipe.matrix(columns)
        return self(matrix, _row_weights(weights, columns, scope, matrix), is_new=True)

    def __call__(
        self, matrix: DesignMatrix, weights: np.ndarray | None = None, *, is_new: bool = False
    ) -> Any:
        frame = matrix.frame
        with np.errstate(all="ignore"):
            fit, unscaled = self._by_term(matrix) if self.terms is not None else self._whole(matrix)
            if is_new and self.solution.aliased.size:
                self._blank_inestimable(matrix, fit, unscaled)
            parts = {"fit": fit}
            if self.interval != "none":
                weights = frame.weights if weights is None else weights
                noise = 1.0 if weights is None else 1 / weights
                total = (unscaled.T + (noise if self.interval == "prediction" else 0)).T
                bounds = wald_interval(fit, np.sqrt(total * self.variance), self.df, self.level)
                parts |= {"lwr": bounds[0], "upr": bounds[1]}
        if self.terms is None and len(parts) > 1:
            results = {"fit": by_row(frame, np.array(list(parts.values())).T, list(parts))}
        else:
            results = {name: self._labelled(matrix, values) for name, values in parts.items()}
        if len(results) == 1 and not self.se_fit:
            return results["fit"]
        errors = {
            "fit": results.pop("fit"),
            "se.fit": by_row(frame, np.sqrt(unscaled * self.variance), self.terms),
        }
        is_plain = not is_new and frame.weights is None
        if self.terms is None and (is_plain or len(errors["se.fit"]) == 1):
            errors["se.fit"] = UnnamedVector(
                errors["se.fit"]
            )  # R prints these without their labels.
        scale = {"df": self.df, "residual.scale": Statistic(self.variance**0.5)}
        return Fields(errors | results | scale)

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
        """The predictions, and their variances per unit of the residual variance."""
        fit = linear_predictor(self.estimates, matrix)
        if not self._needs_variances:
            return fit, fit
        pieces = matrix.map_blocks(lambda block, _: _squares(self.solution.whiten(block)))
        return fit, np.concatenate(list(pieces))

    def _by_term(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        assert self.terms is not None and self.centres is not None
        blocks = {":".join(block.term): block.span for block in matrix.design.term_blocks}
        spans, centres = [blocks[label] for label in self.terms], self.centres[:, None]
        inverse = self.solution.with_aliased(self.solution.inverse)
        fit, unscaled = np.zeros((2, len(matrix), len(spans)))

        def fill(block: np.ndarray, rows: slice) -> None:
            block -= centres
            for place, span in enumerate(spans):
                fit[rows, place] = self.estimates[span] @ block[span]
                if self._needs_variances:
                    unscaled[rows, place] = _squares(inverse[span].T @ block[span])

        list(matrix.map_blocks(fill))
        return fit, unscaled

    def _blank_inestimable(self, matrix: DesignMatrix, *results: np.ndarray) -> None:
        checks = matrix.map_blocks(
            lambda block, _: self.solution.estimable(block, self.mean_weight)
        )
        unknown = ~np.concatenate(list(checks))
        if unknown.any():
            for result in results:
                result[unknown] = np.nan
            aliased = [matrix.design.names[column] for column in self.solution.aliased]
            labels = matrix.frame.labels[unknown].tolist()
            warn(
                f"The fit cannot estimate the rows {listing(labels, 5)}, "
                f"which depend on its aliased coefficients ({listing(aliased, 5)}). They are NA."
            )


def _squares(columns: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->j", columns, columns))


def _column_sums(matrix: DesignMatrix) -> np.ndarray:
    return np.asarray(sum(matrix.map_blocks(lambda block, _: block.sum(axis=1))))
