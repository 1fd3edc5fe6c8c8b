"""`lm`, `aov` and `update`: from a call to a fit."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from rlike.data.columns import Columns, is_table, protected
from rlike.data.convert import is_dask
from rlike.design.request import Request, as_expression
from rlike.design.sample import Sample
from rlike.errors import ArgumentError, FormulaError, choose, listing
from rlike.formulas.namespace import Captured
from rlike.formulas.syntax import Call, Name, Node
from rlike.formulas.terms import Formula, as_formula
from rlike.linalg.solve import TOLERANCE, solve
from rlike.models.aov import AovModel
from rlike.models.caller import Caller
from rlike.models.fit import LinearModel, Model, ModelCall, MultipleModel, require_model
from rlike.models.refinement import estimates
from rlike.partitioned.sample import PartitionedSample

_CALL_ORDER = ("formula", "data", "subset", "weights", "na.action", "contrasts", "offset", "tol")
_AOV_ORDER = ("formula", "data", "contrasts")  # R's aov passes the others on, as they were given.
_NA_ACTIONS = ("na.omit", "na.exclude", "na.fail")


def lm(
    formula: str | Formula,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float = TOLERANCE,
    env: Mapping[str, Any] | None = None,
) -> LinearModel:
    """Fit a linear model by least squares.

    `data` is a pandas, Polars, Arrow or Dask frame, a dict or a structured array. `subset`,
    `weights` and `offset` are R text, evaluated in the data, or arrays. `contrasts` maps a
    factor to a name such as "contr.sum", or to a matrix. A column is aliased when the earlier
    ones leave less than `tol` of it. `env` takes the place of the caller's variables.

    >>> coef(lm("dist ~ speed", data=cars))
    (Intercept)       speed
     -17.579095    3.932409
    """
    given = dict(locals())
    return _fit_call("lm", given, Caller(lm, env))


def aov(
    formula: str | Formula,
    data: Any = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    offset: Any = None,
    env: Mapping[str, Any] | None = None,
) -> AovModel:
    """Fit as `lm` does, for a model that prints and summarises as an analysis of variance.

    >>> summary(aov("weight ~ group", data=PlantGrowth))
                Df Sum Sq Mean Sq F value Pr(>F)
    group        2  3.766  1.8832   4.846 0.0159 *
    Residuals   27 10.492  0.3886
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    given = dict(locals())
    return _fit_call("aov", given, Caller(aov, env))


class _Keep:
    def __repr__(self) -> str:
        return "<as fitted>"


_KEEP: Any = _Keep()


def update(
    object: Model,
    formula: str | Formula | None = None,
    *,
    data: Any = _KEEP,
    subset: Any = _KEEP,
    weights: Any = _KEEP,
    na_action: Any = _KEEP,
    contrasts: Any = _KEEP,
    offset: Any = _KEEP,
    tol: float = _KEEP,
    env: Mapping[str, Any] | None = None,
) -> LinearModel:
    """Fit again with some arguments changed; `None` removes one. `.` is the old side.

    Given a formula in place of a fit, it returns the changed formula.

    >>> formula(update(lm("mpg ~ wt + hp", data=mtcars), ". ~ . - hp + qsec"))
    mpg ~ wt + qsec
    """
    given = {name: value for name, value in locals().items() if value is not _KEEP}
    if isinstance(object, str | Formula):
        return as_formula(object).updated(as_formula(formula or ". ~ ."))  # type: ignore[return-value]
    old, caller = require_model(object, "update"), Caller(update, env)
    request, captured = old.sample.recipe.request, old.sample.recipe.captured.copy()
    written = old.call.arguments()
    if formula is not None:
        request = replace(request, formula=old.terms.formula.updated(as_formula(formula)))
        written["formula"] = request.formula.node
    request = _with_arguments(request, given, captured, written, caller)
    source = given["data"] if "data" in given else old.sample.current_data()
    sample = observe(request, source, caller.scope, captured)
    return fit_sample(old.call.node.function, written, sample)


def _fit_call(function: str, given: dict[str, Any], caller: Caller) -> Any:
    if is_table(given["formula"]):
        raise ArgumentError(f'The formula comes first: {function}("y ~ x", data).')
    formula, captured = as_formula(given["formula"]), Captured()
    named = isinstance(given["formula"], Formula) and caller.written("formula", formula)
    written = {"formula": named if isinstance(named, Name) else formula.node}
    request = _with_arguments(
        Request(formula), dict.fromkeys(caller.keywords) | given, captured, written, caller
    )
    sample = observe(request, given["data"], caller.scope, captured)
    labels = sample.recipe.design.terms.variables
    if unknown := [one for one in request.contrasts if not labels.keys() & {one, f"`{one}`"}]:
        raise ArgumentError(
            f"contrasts names {listing(unknown)}, but the formula has {listing(labels)}."
        )
    return fit_sample(function, written, sample)


def _with_arguments(
    request: Request,
    given: Mapping[str, Any],
    captured: Captured,
    written: dict[str, Node],
    caller: Caller,
) -> Request:
    """Apply the given arguments to a request, and note in `written` how Call: shows them."""
    extras, changes = dict(request.extras), {}
    for name, value in given.items():
        if (keyword := name.replace("_", ".")) not in _CALL_ORDER[1:]:
            continue
        if value is None or (name == "tol" and value == TOLERANCE):
            written.pop(keyword, None)
        else:
            written[keyword] = caller.written(name, value)
        if name in ("subset", "weights", "offset"):
            extras.pop(name, None)
            if value is not None:
                extras[name] = as_expression(name, value, captured)
            if isinstance(value, str | Formula):
                written[keyword] = extras[name]
        elif name != "data":
            changes[name] = _SETTINGS[name](value)
    return replace(request, extras=extras, **changes)


def _na_action(value: Any) -> str:
    name = getattr(value, "__name__", value or "na.omit")
    return choose("na_action", str(name).replace("_", "."), _NA_ACTIONS)


def _contrasts(value: Any) -> dict[str, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise ArgumentError('contrasts takes a dict, such as dict(group="contr.sum").')
    return {str(label): protected(contrast) for label, contrast in (value or {}).items()}


def _tolerance(value: Any) -> float:
    if not isinstance(value, int | float) or not 0 <= value < 1:
        raise ArgumentError(f"tol must be a number from 0 to below 1, not {value!r}.")
    return float(value)


_SETTINGS: dict[str, Callable[[Any], Any]] = {
    "na_action": _na_action,
    "contrasts": _contrasts,
    "tol": _tolerance,
}


def observe(request: Request, data: Any, scope: Mapping[str, Any], captured: Captured) -> Sample:
    if request.formula.left is None:
        raise FormulaError(
            f'{request.formula} has no response. Write it before the ~, as in "y ~ x".'
        )
    if is_dask(data):
        return PartitionedSample(request, data, scope, captured)
    return Sample(request, data if isinstance(data, Columns) else Columns(data), scope, captured)


def fit_sample(function: str, written: Mapping[str, Node], sample: Sample) -> Any:
    order = _CALL_ORDER if function == "lm" else _AOV_ORDER
    keywords = (
        *(key for key in order if key in written),
        *(key for key in written if key not in order),
    )
    call = ModelCall(Call(function, tuple(written[key] for key in keywords), keywords))
    solution = solve(sample.triangle, sample.recipe.design.width, sample.recipe.request.tol)
    kind = AovModel if function == "aov" else LinearModel
    fits = tuple(
        kind(call, sample, solution, estimates(sample, solution, response), response)
        for response in range(solution.leftover.shape[1])
    )
    if len(fits) > 1 and function == "aov":
        raise ArgumentError("aov() takes one response. For several, use anova(lm(...)).")
    return fits[0] if len(fits) == 1 else MultipleModel(call, sample, solution, fits)
