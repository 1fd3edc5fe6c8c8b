"""An R expression as a function of some parameters, with exact derivatives.

The syntax tree is flattened into steps, each one operation on earlier results. The derivatives
come from the chain rule, applied to the steps from the last to the first (reverse mode). So all of
them together cost about as much as two more values.

Whatever holds no parameter, such as `log(conc)`, is an input, which the caller evaluates once.
A function without a rule here, such as the user's own, is differentiated numerically.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.errors import DataError, FormulaError, RlikeError
from rlike.language.evaluation.memory import Memory
from rlike.language.evaluation.site import Site, invoke, known_function
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import (
    Call,
    Chain,
    Group,
    Index,
    Name,
    Node,
    Prefix,
    children_of,
)
from rlike.language.values.convert import to_pandas, to_value
from rlike.language.values.kinds import Factor, Value, is_text, numbers
from rlike.printing.numbers import EPSILON


class Rule(NamedTuple):
    """An operation, with the chain rule for each of its arguments.

    Each rule takes `d` (the derivative with respect to the result), the result `y`, and then the
    arguments. The rule is None where the derivative is 0.
    """

    value: Callable[..., Any]
    derivatives: tuple[Callable[..., Any] | None, ...]


def _rule(value: Callable[..., Any], *derivatives: Callable[..., Any] | None) -> Rule:
    return Rule(value, derivatives)


def _flat(function: Callable[..., Any], arguments: int) -> Rule:
    return Rule(lambda *values: 1.0 * function(*values), (None,) * arguments)


def _normal_density(x: Any) -> Any:
    return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)


def _log_of_base(base: Any) -> Any:
    """0^b is 0 for every positive b, so its derivative is 0 too."""
    return np.log(base + (base == 0))


_RULES: dict[tuple[str, int], Rule] = {}
for _name, _one in [
    ("+", _rule(operator.add, lambda d, y, a, b: d, lambda d, y, a, b: d)),
    ("-", _rule(operator.sub, lambda d, y, a, b: d, lambda d, y, a, b: -d)),
    ("*", _rule(operator.mul, lambda d, y, a, b: d * b, lambda d, y, a, b: d * a)),
    ("/", _rule(operator.truediv, lambda d, y, a, b: d / b, lambda d, y, a, b: d / -b * y)),
    (
        "^",
        _rule(
            operator.pow,
            lambda d, y, a, b: d * b * a ** (b - 1),
            lambda d, y, a, b: d * y * _log_of_base(a),
        ),
    ),
    ("+", _rule(operator.pos, lambda d, y, x: d)),
    ("I", _rule(operator.pos, lambda d, y, x: d)),
    ("-", _rule(operator.neg, lambda d, y, x: -d)),
    ("abs", _rule(np.abs, lambda d, y, x: d * np.sign(x))),
    ("sqrt", _rule(np.sqrt, lambda d, y, x: d / (2 * y))),
    ("exp", _rule(np.exp, lambda d, y, x: d * y)),
    ("expm1", _rule(np.expm1, lambda d, y, x: d * np.exp(x))),
    ("log", _rule(np.log, lambda d, y, x: d / x)),
    ("log2", _rule(np.log2, lambda d, y, x: d / (x * np.log(2)))),
    ("log10", _rule(np.log10, lambda d, y, x: d / (x * np.log(10)))),
    ("log1p", _rule(np.log1p, lambda d, y, x: d / (1 + x))),
    ("sin", _rule(np.sin, lambda d, y, x: d * np.cos(x))),
    ("cos", _rule(np.cos, lambda d, y, x: -d * np.sin(x))),
    ("tan", _rule(np.tan, lambda d, y, x: d * (1 + y * y))),
    ("asin", _rule(np.arcsin, lambda d, y, x: d / np.sqrt(1 - x * x))),
    ("acos", _rule(np.arccos, lambda d, y, x: -d / np.sqrt(1 - x * x))),
    ("atan", _rule(np.arctan, lambda d, y, x: d / (1 + x * x))),
    ("sinh", _rule(np.sinh, lambda d, y, x: d * np.cosh(x))),
    ("cosh", _rule(np.cosh, lambda d, y, x: d * np.sinh(x))),
    ("tanh", _rule(np.tanh, lambda d, y, x: d / np.cosh(x) ** 2)),
    ("dnorm", _rule(_normal_density, lambda d, y, x: -d * x * y)),
    ("pnorm", _rule(lambda x: scipy.special.ndtr(x), lambda d, y, x: d * _normal_density(x))),
    ("plogis", _rule(lambda x: 1 / (1 + np.exp(-x)), lambda d, y, x: d * y / (1 + np.exp(x)))),
    (
        "gamma",
        _rule(lambda x: scipy.special.gamma(x), lambda d, y, x: d * y * scipy.special.psi(x)),
    ),
    ("lgamma", _rule(lambda x: scipy.special.gammaln(x), lambda d, y, x: d * scipy.special.psi(x))),
    ("pmax", _rule(np.maximum, lambda d, y, a, b: d * (a >= b), lambda d, y, a, b: d * (a < b))),
    ("pmin", _rule(np.minimum, lambda d, y, a, b: d * (a <= b), lambda d, y, a, b: d * (a > b))),
    (
        "ifelse",
        _rule(
            lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test, yes, no)),
            None,
            lambda d, y, test, yes, no: np.where(test, d, 0.0),
            lambda d, y, test, yes, no: np.where(test, 0.0, d),
        ),
    ),
    ("sign", _flat(np.sign, 1)),
    ("!", _flat(np.logical_not, 1)),
    ("&", _flat(np.logical_and, 2)),
    ("|", _flat(np.logical_or, 2)),
    ("<", _flat(operator.lt, 2)),
    (">", _flat(operator.gt, 2)),
    ("<=", _flat(operator.le, 2)),
    (">=", _flat(operator.ge, 2)),
    ("==", _flat(operator.eq, 2)),
    ("!=", _flat(operator.ne, 2)),
    ("%%", _rule(np.mod, lambda d, y, a, b: d, lambda d, y, a, b: -d * (a // b))),
    ("%/%", _flat(np.floor_divide, 2)),
]:
    _RULES[_name, len(_one.derivatives)] = _one


def has_rule(call: Call) -> bool:
    name = call.function.rpartition("::")[2]
    return (name, len(call.arguments)) in _RULES and not any(call.keywords)


class Input(NamedTuple):
    """A part of the expression that holds no parameter."""

    node: Node
    # One of "number", "index" (the g of a[g]), or "any" (an argument of a function without a rule).
    use: str

    def prepared(self, value: Value, rows: int, is_per_row: bool) -> Any:
        """Its value in the form that the steps take. One number for all rows is a scalar."""
        if self.use == "index" and isinstance(value, Factor) and is_text(value):
            return value.codes.astype(np.intp)
        if self.use == "any" and not isinstance(value, np.ndarray):
            return value
        array = numbers(value, "" if isinstance(value, np.ndarray) else repr(deparse(self.node)))
        if self.use == "number" and array.shape not in ((1,), (rows,)):
            raise DataError(
                f"{deparse(self.node)} has {array.size} values, but needs one, or one for each of "
                f"the {rows} rows."
            )
        if self.use == "index":
            if isinstance(value, Factor) or not ((array >= 1) & (array % 1 == 0)).all():
                raise DataError(
                    f"{deparse(self.node)} picks among values, so it must be a factor, or "
                    f"positions counted from 1. Write factor({deparse(self.node)})."
                )
            array = array.astype(np.intp) - 1
        return array[0] if len(array) == 1 and not is_per_row else array


class _Step(NamedTuple):
    name: str  # "[" for a[g] of a parameter a, and "" for a function without a rule.
    rule: Rule
    arguments: tuple[int, ...]  # The slots of earlier results.
    slot: int


class Expression:
    """`node` as a function of a vector, in which each parameter has a place or a slice of them.

    `find_function` gives the user's function of a name.
    """

    def __init__(
        self,
        node: Node,
        places: Mapping[str, int | slice],
        find_function: Callable[[str], Callable[..., Any]],
    ) -> None:
        self.node, self.places = node, dict(places)
        self.inputs: dict[Input, int] = {}
        self._functions: dict[str, Callable[..., Any]] = {}
        self._find_function: Any = find_function
        self._steps: list[_Step] = []
        self._slots: dict[Any, int] = {}
        # For each slot, the parameters on which it depends. The parameters' own slots come first.
        self._depends = [frozenset([name]) for name in places]
        self._parameter_slots = {name: slot for slot, name in enumerate(places)}
        self._result = self._slot(node)
        self._find_function = None  # Keeping it would keep the caller's variables alive.
        unruled = (self._depends[step.slot] for step in self._steps if not step.name)
        self.numerical: frozenset[str] = frozenset().union(*unruled)

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain pickle cannot carry a lambda, or a function of a script or notebook.
        import cloudpickle

        return _restored, (self.node, self.places, cloudpickle.dumps(self._functions))

    def with_places(self, places: Mapping[str, int | slice]) -> "Expression":
        """The same parameters, in a vector that is laid out otherwise."""
        moved = object.__new__(Expression)
        vars(moved).update(vars(self), places={name: places[name] for name in self.places})
        return moved

    def value(self, point: Any, inputs: Sequence[Any]) -> Any:
        """The value at `point`, with `inputs` from `Input.prepared`.

        Call this and `gradient` under `np.errstate(all="ignore")`.
        """
        return self._forward(point, inputs)[self._result]

    def gradient(
        self, point: np.ndarray, inputs: Sequence[Any], out: np.ndarray, careful: bool = False
    ) -> Any:
        """Return the value, and write its derivative by `point[j]` into `out[j]`.

        `careful` takes 0 times Inf as 0, which is slower. It finds the derivatives where a
        limit is reached, as by 1/(1 + exp(a - log(dose))) at a dose of 0.
        """
        values = self._forward(point, inputs)
        adjoints: list[Any] = [None] * len(values)
        adjoints[self._result] = 1.0
        picked = []
        for name, rule, arguments, slot in reversed(self._steps):
            if (adjoint := adjoints[slot]) is None:
                continue
            given = [values[one] for one in arguments]
            if name == "[":
                picked.append((arguments[0], given[1], adjoint))
            for argument, derivative in zip(arguments, rule.derivatives, strict=False):
                if derivative is not None:
                    part = derivative(adjoint, values[slot], *given)
                    if careful:
                        part = np.where(np.isnan(part), 0.0, part)
                    before = adjoints[argument]
                    adjoints[argument] = part if before is None else before + part
        places = list(self.places.values())
        for place, adjoint in zip(places, adjoints, strict=False):
            out[place] = 0.0 if adjoint is None else adjoint
        for slot, positions, adjoint in picked:
            rows = np.arange(out.shape[1]) if np.ndim(positions) else ...
            out[places[slot]][positions, rows] += adjoint
        for name in self.numerical:
            for place in np.atleast_1d(np.arange(len(point))[self.places[name]]):
                out[place] = self._difference(point, place, inputs, values[self._result])
        return values[self._result]

    def linear_parameters(self) -> list[str]:
        """Parameters in which the expression is linear, all together, while the rest are held."""
        found: list[str] = []
        for name in self.places:
            if self._degree({*found, name}) == 1:
                found.append(name)
        return found

    def _degree(self, names: set[str]) -> int:
        """The degree as a polynomial in some parameters. Anything beyond linear is 2 or more."""
        degrees = [int(bool(one & names)) for one in self._depends]
        for name, _, arguments, slot in self._steps:
            first, *rest = (degrees[one] for one in arguments)
            if name in ("+", "-", "I", "["):
                degrees[slot] = max([first, *rest])
            elif name in ("*", "/"):
                degrees[slot] = first + rest[0] * (1 if name == "*" else 2)
            elif name == "ifelse":
                degrees[slot] = max(2 * first, *rest)
            else:
                degrees[slot] *= 2
        return degrees[self._result]

    def _forward(self, point: Any, inputs: Sequence[Any]) -> list[Any]:
        values: list[Any] = [point[place] for place in self.places.values()]
        values += [None] * (len(self._depends) - len(values))
        for slot, value in zip(self.inputs.values(), inputs, strict=False):
            values[slot] = value
        for _, rule, arguments, slot in self._steps:
            values[slot] = rule.value(*[values[one] for one in arguments])
        return values

    def _difference(self, point: np.ndarray, place: int, inputs: Sequence[Any], middle: Any) -> Any:
        """A central difference. The step is adjusted if rounding or curvature would spoil it."""
        usual = EPSILON ** (1 / 3)
        step, size = usual * (abs(point[place]) or 1), np.linalg.norm(middle)
        for _ in range(3):
            above, below = point.copy(), point.copy()
            above[place] += step
            below[place] -= step
            rise, fall = self.value(above, inputs) - middle, middle - self.value(below, inputs)
            slopes = rise / (above[place] - point[place]), fall / (point[place] - below[place])
            change, bend = np.linalg.norm(rise + fall), np.linalg.norm(rise - fall)
            if change < 1e-8 * size and step < usual:
                step = usual
            elif bend > 1e-4 * change and change > 1e-6 * size:
                step *= max(1e-5 * change / bend, 1e-4)
            else:
                break
        # At the edge of the function's domain, only a one-sided difference exists.
        central = (slopes[0] + slopes[1]) / 2
        return np.where(np.isnan(central), np.fmax(*slopes), central)

    def _new_slot(self, depends: frozenset[str]) -> int:
        self._depends.append(depends)
        return len(self._depends) - 1

    def _is_input(self, node: Node) -> bool:
        if isinstance(node, Name):
            return node.name not in self.places
        return all(map(self._is_input, children_of(node)))

    def _slot(self, node: Node, use: str = "number") -> int:
        """Where the value of a node will be, after the steps that this adds."""
        if self._is_input(node):
            if Input(node, use) not in self.inputs:
                self.inputs[Input(node, use)] = self._new_slot(frozenset())
            return self.inputs[Input(node, use)]
        match node:
            case Name(name):
                if use == "number" and isinstance(self.places[name], slice):
                    raise FormulaError(
                        f"{name} has several values, so say which one each row takes, as in "
                        f"{name}[group] or {name}[1]."
                    )
                return self._parameter_slots[name]
            case Group(inner):
                return self._slot(inner, use)
            case Prefix(symbol, operand):
                return self._step(symbol, self._slot(operand))
            case Chain(operands, symbols):
                slot = self._slot(operands[0])
                for symbol, operand in zip(symbols, operands[1:], strict=True):
                    slot = self._step(symbol, slot, self._slot(operand))
                return slot
            case Index(target, (index,)) if self._is_input(index):
                name = "[" if isinstance(target, Name) else ""
                slots = [self._slot(target, "any"), self._slot(index, "index")]
                return self._step(name, *slots, rule=Rule(partial(_element, node), ()))
            case Call(name, arguments):
                name = name.rpartition("::")[2]
                if has_rule(node):
                    return self._step(name, *map(self._slot, arguments))
                if known_function(name):
                    function = partial(_call_known, known_function(name), node)
                else:
                    self._functions[name] = self._find_function(name)
                    function = partial(_call_users, self._functions[name], node)
                slots = [self._slot(one, "any") for one in arguments]
                return self._step("", *slots, rule=Rule(function, ()))
        raise FormulaError(f"{deparse(node)} cannot be differentiated in its parameters.")

    def _step(self, name: str, *arguments: int, rule: Rule | None = None) -> int:
        key = (rule or name, arguments)
        if key not in self._slots:  # A part that is written twice is computed once.
            if (rule := rule or _RULES.get((name, len(arguments)))) is None:
                raise FormulaError(f"The operator {name} cannot be applied to a parameter.")
            pairs = zip(rule.derivatives, arguments, strict=False)
            needed = tuple(one if self._depends[slot] else None for one, slot in pairs)
            depends = frozenset().union(*(self._depends[one] for one in arguments))
            self._slots[key] = slot = self._new_slot(depends)
            self._steps.append(_Step(name, Rule(rule.value, needed), arguments, slot))
        return self._slots[key]


def _restored(node: Node, places: Mapping[str, int | slice], functions: bytes) -> Expression:
    import cloudpickle

    return Expression(node, places, cloudpickle.loads(functions).__getitem__)


def _element(node: Index, values: Any, positions: Any) -> Any:
    try:
        return np.atleast_1d(values)[positions]
    except IndexError:
        index = deparse(node.arguments[0])
        raise DataError(
            f"In {deparse(node)}: {deparse(node.target)} has {np.size(values)} values, but {index} "
            f"asks for value {np.max(positions) + 1}. If it holds labels, write factor({index})."
        ) from None


def _call_known(function: Callable[..., Any], call: Call, *values: Any) -> Any:
    given = [np.atleast_1d(one) if np.isscalar(one) else one for one in values]
    # Posing as a partition turns off the warning about NaN, since a search may try values that are
    # out of range.
    memory, per_row = Memory(partitioned=True), [False] * len(given)
    site = Site(call, list(zip(call.arguments, given, strict=True)), memory, per_row)
    return _one_column(invoke(function, site, call), call)


def _call_users(function: Callable[..., Any], call: Call, *values: Any) -> Any:
    named = list(zip(call.keywords, map(_for_python, values), strict=True))
    try:
        result = function(
            *(value for keyword, value in named if not keyword),
            **{keyword.replace(".", "_"): value for keyword, value in named if keyword},
        )
    except (OverflowError, ZeroDivisionError):  # What Python's floats raise where R gives Inf.
        return np.float64(np.nan)
    except RlikeError:
        raise
    except Exception as error:
        problem = f"{type(error).__name__}: {error}".rstrip(".")
        raise FormulaError(f"In {deparse(call)}: {problem}.") from error
    return _one_column(to_value(result, deparse(call)), call)


def _for_python(value: Any) -> Any:
    """A copy, so that the function cannot change the data."""
    if isinstance(value, np.ndarray | np.generic):
        return value.copy()
    return to_pandas(value).copy()


def _one_column(value: Value, call: Call) -> Any:
    if (array := numbers(value, deparse(call))).ndim > 1:
        raise FormulaError(f"{deparse(call)} has several columns, but one is needed here.")
    return array[0] if len(array) == 1 else array
