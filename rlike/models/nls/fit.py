"""`nls`: from a call to a fit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rlike.engine.rows.dask_tasks import no_rows
from rlike.engine.rows.opening import is_lazy
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, FormulaError, choose, listing, warn
from rlike.fits.responses import OneColumn
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.namespace import Captured, Namespace
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.user_table import UserTable
from rlike.models.nls.control import NlsControl, read_control
from rlike.models.nls.curve import Rows
from rlike.models.nls.grammar import CurveGrammar, by_parameter, read_formula, self_started
from rlike.models.nls.model import NonlinearModel, stop_message
from rlike.models.nls.parameters import read_start
from rlike.models.nls.search import Outcome, Problem, best_of, search
from rlike.models.nls.self_starts import SELF_STARTS, Sample, self_start_of
from rlike.models.nls.setup import Setup
from rlike.printing.numbers import format_number
from rlike.results.tables import Vector

_GRID_ROWS = 250  # This many rows are enough for a self-starting model to find a start.


def nls(
    formula: str | Formula,
    data: Any = None,
    start: Any = None,
    control: Mapping[str, Any] | None = None,
    algorithm: str = "default",
    trace: bool = False,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    *,
    lower: Any = None,
    upper: Any = None,
    env: Mapping[str, Any] | None = None,
) -> NonlinearModel:
    """Fit a curve by nonlinear least squares.

    The right side is an R expression in columns, parameters and the caller's constants and
    functions. `start` names the parameters, as a dict or as `coef` of another fit; a self-starting
    model such as `SSlogis` needs none. `Vm[state]` is a parameter with a value for each level.
    `lower` and `upper` are a dict, or one number for each parameter, and hold under any
    `algorithm`. With "plinear", the right side is a column or a `cbind` of columns, each of which
    gets a linear coefficient. `control` comes from `nls_control`, and `trace` prints each step.

    >>> coef(nls("demand ~ A * (1 - exp(-k * Time))", BOD, dict(A=20, k=0.5))).round(3)
         A      k
    19.143  0.531
    """
    own = dict(start=start, control=control, algorithm=algorithm, trace=trace)
    rows = dict(subset=subset, weights=weights, na_action=na_action)
    return fit_call(NLS, Caller(nls, env), formula, data, **own, **rows, lower=lower, upper=upper)


def getInitial(
    object: str | Formula, data: Any = None, *, env: Mapping[str, Any] | None = None
) -> Vector:
    """Starting values for a self-starting model. They are its least squares estimates.

    >>> getInitial("rate ~ SSmicmen(conc, Vm, K)", Puromycin).round(2)
        Vm      K
    190.81   0.06
    """
    if not self_started(as_formula(object).right):
        raise FormulaError(f"getInitial() needs a self-starting model: {listing(SELF_STARTS)}.")
    return fit_call(NLS, Caller(getInitial, env), object, data).coefficients


def _prepare(
    specification: Specification, data: Any, scope: Mapping[str, Any], captured: Captured
) -> Specification:
    request = specification.request
    if "offset" in request.extras or request.contrasts:
        raise ArgumentError("nls() takes no offset or contrasts. Write them into the formula.")
    table = (
        data if isinstance(data, UserTable) else UserTable(no_rows(data) if is_lazy(data) else data)
    )
    start = by_parameter(read_start(specification.options["start"]), request.formula.right)
    grammar = read_formula(request.formula, start, Namespace(table, scope, captured))
    return replace(specification, request=replace(request, grammar=grammar))


def _fit(specification: Specification, source: RowSource) -> NonlinearModel:
    options, request = specification.options, specification.request
    assert isinstance(request.grammar, CurveGrammar)
    algorithm = choose("algorithm", options["algorithm"], ("default", "plinear", "port"))
    control, given = read_control(options["control"]), request.grammar.start
    setup = Setup.of(request.formula, request.grammar, source, algorithm == "plinear")
    names = setup.parameters.names
    if source.census.observations < len(names):
        raise DataError(
            f"There are {len(names)} parameters, {listing(names)}, but only "
            f"{source.census.observations} rows to fit."
        )
    lower = setup.parameters.bound(options["lower"], "lower", -np.inf)
    upper = setup.parameters.bound(options["upper"], "upper", np.inf)
    start = setup.parameters.vector(given, "start", np.nan)
    _check_start(names, start, lower, upper)
    whole, sample = setup.problems(lower, upper, control.scaleOffset)
    is_guess = not given and not self_started(request.formula.right)
    solve = partial(_solve, whole, sample, control, options["trace"] or control.printEval, is_guess)
    outcomes, first = [], None
    for values in _starts(setup, request.formula, start, sample or whole):
        first = np.clip(values, lower, upper) if first is None else first
        setup.check_functions(np.clip(values, lower, upper))
        if outcome := solve(values):
            outcomes.append(outcome)
            if outcome.has_converged:
                break
    if not outcomes:
        raise DataError(_not_finite(setup, first))
    if not (best := best_of(outcomes)).has_converged:
        if not control.warnOnly:
            raise DataError(_failure(best, names, control))
        warn(_failure(best, names, control))
    return NonlinearModel.of(specification, source, setup, best, control, algorithm)


def _solve(
    whole: Problem,
    sample: Problem | None,
    control: NlsControl,
    trace: bool,
    all_ways: bool,
    values: np.ndarray,
) -> Outcome | None:
    """Search from `values`, first on a sample if the data are large.

    Returns None if the model is not finite at the start.
    """
    near = sample and (point := sample.at(values)) and search(point, control, False, all_ways)
    if near and near.has_converged and (point := whole.at(near.point.values)):
        outcome = search(point, control, trace)
        if outcome.has_converged:
            return outcome._replace(iterations=near.iterations + outcome.iterations)
    return search(point, control, trace, all_ways) if (point := whole.at(values)) else None


def _check_start(names: list[str], start: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> None:
    for name, value, low, high in zip(names, start, lower, upper, strict=True):
        if low > high:
            raise ArgumentError(
                f"The lower bound of {name}, {low:g}, is above its upper, {high:g}."
            )
        if value < low or value > high or np.isinf(value):
            raise ArgumentError(
                f"The start of {name}, {value:g}, must be a finite number from {low:g} to {high:g}."
            )


def _starts(
    setup: Setup, formula: Formula, given: np.ndarray, problem: Problem
) -> Iterator[np.ndarray]:
    """The user's start, with its gaps filled. A self-starting model may offer several."""
    if not (lacking := np.isnan(given)).any():
        yield given
    elif setup.start_inputs:
        model, roles = self_start_of(formula.right), self_started(formula.right)
        assert model is not None
        for found in model.starts(
            _grid_sample(setup.sample or setup.rows, len(setup.start_inputs))
        ):
            own = {
                name: found[role] for name, role in roles.items() if name in setup.parameters.sizes
            }
            yield np.where(lacking, setup.parameters.vector(own, "start", 1.0), given)
    else:
        values = np.where(lacking, 1.0, given)
        if (point := problem.at(values)) and setup.linear_start.any():
            values = point.values + point.damped_step(setup.linear_start & problem.free)
        yield values


def _grid_sample(rows: Rows, inputs: int) -> Sample:
    """Rows at even steps through the sorted x, so that the order of the data does not matter."""
    y = rows.response
    roots = np.ones(len(y)) if rows.roots is None else rows.roots
    *dose, x = (np.broadcast_to(one, len(y)) for one in rows.inputs[-inputs:])
    order = np.lexsort((y, x))
    order = order[roots[order] > 0]
    if len(order) > _GRID_ROWS:
        order = order[np.linspace(0, len(order) - 1, _GRID_ROWS).astype(int)]
    return Sample(*(one[order] for one in (x, y, roots, *dose)))


def _spelled(names: Sequence[str], values: np.ndarray) -> str:
    pairs = zip(names[:12], values.tolist(), strict=False)
    shown = ", ".join(f"{name} = {format_number(value, 4)}" for name, value in pairs)
    return shown + ", ..." * (len(names) > 12)


def _not_finite(setup: Setup, start: np.ndarray | None) -> str:
    if start is None:
        return "The self-starting model found no start at which it is finite. Give start=."
    names, source = setup.parameters.names, setup.source
    what, rows = "The model", ""
    faulty = ~np.isfinite(setup.curve.values(start, setup.rows))
    if not faulty.any():
        slopes = ~np.isfinite(setup.curve.jacobian(start, setup.rows))
        if (faulty := slopes.any(axis=0)).any():
            what = f"The derivative in {listing(np.array(names)[slopes.any(axis=1)].tolist())}"
    if not source.is_lazy and faulty.any():
        labels = source.in_memory("nls()").frame.labels[faulty].tolist()
        rows = f", on the rows {listing(labels, 5)}"
    return (
        f"{what} is not finite at the start ({_spelled(names, start)}){rows}. Give another start, "
        "or leave out any row that is outside the model's range."
    )


def _failure(outcome: Outcome, names: list[str], control: NlsControl) -> str:
    place = f"The search stopped at {_spelled(names, outcome.point.values)}."
    if not (confounded := [names[one] for one in outcome.confounded]):
        return (
            f"nls() did not converge: {stop_message(outcome.stop_code, control)}. {place} "
            "Try another start, or a simpler model if a parameter is running off to infinity."
        )
    if len(confounded) == 1:
        return (
            f"The parameter {listing(confounded)} has no effect on the curve (singular gradient). "
            f"{place} Remove it, or give a start at which it matters."
        )
    return (
        f"The data cannot tell the parameters {listing(confounded)} apart (singular gradient). "
        f"{place} Remove one or hold it fixed, or give a start at which each has its own effect."
    )


class _AnyOrNone(OneColumn):
    is_needed = False


NLS = ModelKind(
    "nls",
    ("formula", "data", "start", "control", "algorithm", "trace", "subset", "weights", "na.action"),
    _fit,
    dict(start=None, control=None, algorithm="default", trace=False, lower=None, upper=None),
    CurveGrammar(),
    response=_AnyOrNone(),
    prepare=_prepare,
)
