"""What a call asked for. `update` and `step` change it, and fit again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rlike.arguments.matching import full_name, no_such_argument, parameters_of
from rlike.engine.design.reduction import WorkingResponse
from rlike.engine.design.request import Request, as_expression, as_na_action
from rlike.engine.rows.opening import open_rows
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, FormulaError, listing
from rlike.fits.passed import Passed
from rlike.fits.responses import Response
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.namespace import Captured
from rlike.language.formulas.deparse import deparse, deparse_lines
from rlike.language.formulas.grammar import Grammar
from rlike.language.formulas.syntax import Call, Name, Node
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.ownership import protected
from rlike.results.base import Printed


@dataclass(frozen=True, repr=False)
class ModelCall(Printed):
    """The call that made a fit, in R's spelling."""

    node: Call

    def _lines(self) -> list[str]:
        return list(deparse_lines(self.node))

    def one_line(self) -> str:
        return deparse(self.node)


@dataclass(frozen=True)
class ModelKind:
    """What a model's folder tells the rest of rlike about its fitting function."""

    name: str  # As R spells it.
    call_order: tuple[str, ...]  # In Call:, other arguments follow these as they were given.
    fit: Callable[["Specification", RowSource], Any]
    defaults: Mapping[str, Any] = field(default_factory=dict)  # Of the model's own arguments.
    grammar: Grammar = field(default_factory=Grammar)
    working: WorkingResponse | None = None  # The working response, if known before rows are read.
    response: Response = field(default_factory=Response, kw_only=True)
    # For a model that must see the data and the caller's variables to know which to read.
    prepare: (
        Callable[["Specification", Any, Mapping[str, Any], Captured], "Specification"] | None
    ) = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Specification:
    """A call as data, from which a model is fitted and refitted."""

    kind: ModelKind
    request: Request
    options: Mapping[str, Any]  # The model's own arguments.
    written: Mapping[str, Node]  # The arguments as Call: shows them.
    function: Callable[..., Any] | None = None  # Its signature gives the types of `options`.
    passed: Passed = field(default_factory=Passed)

    @property
    def call(self) -> ModelCall:
        first = [key for key in self.kind.call_order if key in self.written]
        keywords = tuple(dict.fromkeys([*first, *self.written]))
        return ModelCall(
            Call(self.kind.name, tuple(map(self.written.__getitem__, keywords)), keywords)
        )

    @property
    def _read_in_data(self) -> tuple[str, ...]:
        return "subset", "weights", "offset", *self.kind.grammar.columns

    def with_formula(self, formula: Formula) -> "Specification":
        written = {**self.written, "formula": formula.node}
        return replace(self, request=replace(self.request, formula=formula), written=written)

    def with_arguments(
        self, given: Mapping[str, Any], captured: Captured, caller: Caller
    ) -> "Specification":
        """Apply arguments, of which None removes one. Arrays among them go into `captured`."""
        written, options = dict(self.written), dict(self.options)
        extras = dict(self.request.extras)
        changes: dict[str, Any] = {"extras": extras}
        passed = Passed(self.passed)
        for typed, value in given.items():
            name, value = self._matched(typed, value)
            keyword = name.replace("_", ".")
            if value is None:
                written.pop(keyword, None)
            else:
                written[keyword] = caller.written(typed, value)
            passed.pop(name, None)
            is_values = not isinstance(value, str | Formula | None)
            if is_values and name in ("data", *self._read_in_data):
                passed.note(name, written[keyword], value)
            if name in self._read_in_data:
                extras.pop(name, None)
                if value is not None:
                    extras[name] = as_expression(name, value, captured)
                if isinstance(value, str | Formula):
                    written[keyword] = extras[name]
            elif name in _SHARED:
                changes[name] = _SHARED[name](value)
            elif name in options:
                options[name] = self.kind.defaults[name] if value is None else protected(value)
        request = replace(self.request, grammar=self.kind.grammar.given(options), **changes)
        return replace(self, request=request, options=options, written=written, passed=passed)

    def _matched(self, keyword: str, value: Any) -> tuple[str, Any]:
        """An argument that `update` passes on, checked as the fitting function checks it."""
        if keyword in ("data", *self._read_in_data, *_SHARED):
            return keyword, value
        name = full_name(keyword, self.options, self.kind.name)
        if name is None:
            raise no_such_argument(self.kind.name, keyword, self.options)
        takes = self.function and parameters_of(self.function)
        is_declared = takes and name in takes.named and value is not None
        return name, takes.read(name, value) if takes and is_declared else value

    def fit(self, data: Any, scope: Mapping[str, Any], captured: Captured) -> Any:
        if self.request.formula.left is None and self.kind.response.is_needed:
            raise FormulaError(
                f'{self.request.formula} has no response. Write it before the ~, as in "y ~ x".'
            )
        ready = self.kind.prepare(self, data, scope, captured) if self.kind.prepare else self
        return ready._fit(open_rows(ready.request, data, scope, captured, self.kind.working))

    def fit_again(self, source: RowSource, scope: Mapping[str, Any]) -> Any:
        """Fit to the data as they were when `source` was opened."""
        return self._fit(source.reopened(self.request, scope, self.kind.working))

    def _fit(self, source: RowSource) -> Any:
        design = source.recipe.design
        if design.terms.response is not None:
            self.kind.response.check(
                self.kind.name, design.terms.response, design.prototypes[design.terms.response]
            )
        return self.kind.fit(self, source)


def fit_call(kind: ModelKind, caller: Caller, formula: Any, data: Any, **arguments: Any) -> Any:
    """What every fitting function does with its arguments."""
    parsed, captured, typed = as_formula(formula), Captured(), caller.keywords
    named = isinstance(formula, Formula) and caller.written("formula", formula)
    written = {"formula": named if isinstance(named, Name) else parsed.node}
    given = {"data": data} | {
        name: arguments[name]
        for name in (*typed, *arguments)
        if name in arguments and (name in typed or arguments[name] is not kind.defaults.get(name))
    }
    request = Request(parsed)
    bare = Specification(kind, request, kind.defaults, written, caller.function)
    return checked_contrasts(
        bare.with_arguments(given, captured, caller).fit(data, caller.scope, captured),
        given.get("contrasts"),
    )


def checked_contrasts(fit: Any, contrasts: Mapping[str, Any] | None) -> Any:
    labels = fit.terms.variables if contrasts else {}
    if unknown := [one for one in contrasts or () if not labels.keys() & {one, f"`{one}`"}]:
        raise ArgumentError(
            f"contrasts names {listing(unknown)}, but the formula has {listing(labels)}."
        )
    return fit


def _contrasts(value: Any) -> dict[str, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise ArgumentError('contrasts takes a dict, such as dict(group="contr.sum").')
    return {str(label): protected(contrast) for label, contrast in (value or {}).items()}


_SHARED: dict[str, Callable[[Any], Any]] = {"na_action": as_na_action, "contrasts": _contrasts}
