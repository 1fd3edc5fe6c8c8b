"""`loess`: from a call to a fit."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from rlike.arguments.matching import parameters_of
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, FormulaError, choose, listing, warn
from rlike.fits.responses import OneColumn
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.models.loess.model import LoessModel, predictor_rows
from rlike.numerics.loess import ADVICE, LocalRegression, Smoothing
from rlike.results.base import Fields, Statistic

Chosen = bool | str | int | Sequence[bool | str | int]
_CONTROLS = ("surface", "statistics", "trace_hat", "cell", "iterations")


def loess(
    formula: str | Formula,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    *,
    span: float | None = None,
    enp_target: float | None = None,
    degree: int = 2,
    parametric: Chosen = False,
    drop_square: Chosen = False,
    normalize: bool = True,
    family: str = "gaussian",
    control: Mapping[str, Any] | None = None,
    surface: str | None = None,
    statistics: str | None = None,
    trace_hat: str | None = None,
    cell: float | None = None,
    iterations: int | None = None,
    env: Mapping[str, Any] | None = None,
) -> LoessModel:
    """Fit a smooth curve or surface by local regression, on one to four numeric predictors.

    Each local polynomial of `degree` 0, 1 or 2 is fitted to the nearest share `span` of the rows,
    by default 0.75; or `enp_target` sets the span. `family="symmetric"` resists outliers.
    `parametric` and `drop_square` name predictors that are fitted globally, or without their
    square. `normalize` puts several predictors on one scale. The other arguments are those of
    `loess_control`. It needs the extra `rlike[loess]`.

    >>> predict(loess("dist ~ speed", data=cars), data_frame(speed=[10, 15, 21])).round(1)
       1    2    3
    21.9 41.2 62.0
    """
    given = dict(weights=weights, subset=subset, na_action=na_action, control=control)
    given |= dict(span=span, enp_target=enp_target, degree=degree, family=family)
    given |= dict(parametric=parametric, drop_square=drop_square, normalize=normalize)
    given |= zip(_CONTROLS, (surface, statistics, trace_hat, cell, iterations), strict=True)
    return fit_call(LOESS, Caller(loess, env), formula, data, **given)


def loess_control(
    surface: str = "interpolate",
    statistics: str = "approximate",
    trace_hat: str = "exact",
    cell: float = 0.2,
    iterations: int = 4,
) -> Fields:
    """How `loess` computes.

    `surface="direct"` fits at every point, and so can extrapolate; "interpolate" fits at the
    corners of cells, whose size `cell` sets. `trace_hat="approximate"` makes the statistics of
    many rows quick. `iterations` is the number of fits for `family="symmetric"`.

    >>> loess_control(surface="direct").iterations
    4
    """
    if not cell > 0 or iterations < 1:
        raise ArgumentError(f"cell and iterations must be above 0, not {cell} and {iterations}.")
    return Fields(
        {
            "surface": choose("surface", surface, ("interpolate", "direct")),
            "statistics": choose("statistics", statistics, ("approximate", "exact", "none")),
            "trace.hat": choose("trace_hat", trace_hat, ("exact", "approximate")),
            "cell": Statistic(cell),
            "iterations": iterations,
        }
    )


def _fit(specification: Specification, source: RowSource) -> LoessModel:
    frame = source.in_memory("loess()").frame
    labels = frame.terms.predictors
    if frame.offset is not None or specification.request.contrasts:
        raise FormulaError("loess() takes no offset or contrasts.")
    if not 1 <= len(labels) <= 4:
        raise FormulaError(f"loess() takes one to four predictors, not {len(labels)}.")
    x, y = predictor_rows(frame), frame.responses()[0]
    if constant := [label for label, one in zip(labels, x, strict=True) if not np.ptp(one)]:
        raise DataError(f"{listing(constant)} has only one value, so there is nothing to smooth.")
    weights = np.ones(len(y)) if frame.weights is None else frame.weights
    family = choose("family", specification.options["family"], ("gaussian", "symmetric"))
    smoothing = _smoothing(specification.options, labels, family)
    regression = LocalRegression(x, y, weights, smoothing)
    if regression.is_singular:
        warn(f"Some local fits are singular or too fine. {ADVICE}")
    return LoessModel(specification, source, regression, family)


def _smoothing(options: Mapping[str, Any], labels: tuple[str, ...], family: str) -> Smoothing:
    given = {key.replace(".", "_"): one for key, one in (options["control"] or {}).items()}
    given |= {name: options[name] for name in _CONTROLS if options[name] is not None}
    control = loess_control(**parameters_of(loess_control).matched((), given)[1])
    if (degree := options["degree"]) not in (0, 1, 2):
        raise ArgumentError(f"degree must be 0, 1 or 2, not {degree}.")
    parametric, dropped = (
        _flags(name, options[name], labels) for name in ("parametric", "drop_square")
    )
    if all(parametric):
        raise ArgumentError("parametric must leave at least one predictor to be smoothed.")
    if any(dropped) and (degree < 2 or len(labels) == 1):
        raise ArgumentError("drop_square needs degree=2, and more than one predictor.")
    smoothing = Smoothing(
        0.75 if options["span"] is None else float(options["span"]),
        degree,
        control.iterations if family == "symmetric" else 1,
        parametric,
        dropped,
        options["normalize"],
        control.surface,
        float(control.cell),
        # They are computed only when they are asked for, so "none" needs nothing more.
        "exact" if control.statistics == "exact" else "approximate",
        control.trace_hat,
    )
    if (target := options["enp_target"]) is not None:
        if options["span"] is not None or not target > 0:
            raise ArgumentError("Give either span or enp_target, as a number above 0.")
        # Cleveland and Grosse (1991) approximate the equivalent number of parameters so.
        smoothing = smoothing._replace(span=1.2 * smoothing.local_parameters / target)
    if not 0 < smoothing.span <= 1:
        raise ArgumentError(
            f"span must be above 0 and at most 1, not {smoothing.span:g}: scikit-misc, which "
            "computes the fit, takes no wider one. For a stiffer curve, use degree=1 or lm()."
        )
    return smoothing


def _flags(argument: str, given: Chosen, labels: tuple[str, ...]) -> tuple[bool, ...]:
    """From names, positions counted from 1, or a flag for each predictor."""
    items = [given] if isinstance(given, bool | str | int) else list(given)
    if all(isinstance(one, bool) for one in items) and len(items) in (1, len(labels)):
        return tuple(map(bool, items * (len(labels) // len(items))))
    known = [*labels, *range(1, len(labels) + 1)]
    if unknown := [one for one in items if isinstance(one, bool) or one not in known]:
        raise ArgumentError(
            f"{argument} has {listing(unknown)}, but the predictors are {listing(labels)}."
        )
    return tuple(label in items or place in items for place, label in enumerate(labels, start=1))


LOESS = ModelKind(
    "loess",
    (
        *("formula", "data", "weights", "subset", "na.action", "span", "enp.target", "degree"),
        *("parametric", "drop.square", "normalize", "family", "control"),
    ),
    _fit,
    dict(span=None, enp_target=None, degree=2, parametric=False, drop_square=False)
    | dict(normalize=True, family="gaussian", control=None)
    | dict.fromkeys(_CONTROLS),
    response=OneColumn(),
)
