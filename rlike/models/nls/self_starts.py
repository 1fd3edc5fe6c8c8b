"""The self-starting models: each one's expression, and how it finds its own start.

Every model is linear in some parameters, and has at most two others. Those are tried on a grid
that spans the data, the linear ones are solved for at each point, and the best points are kept.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlike.errors import FormulaError, listing
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import Call, Group, Name, Node, map_children, parts_of

# The most starts to offer. The later ones are tried only if the search fails from the first.
_STARTS = 4


class Sample(NamedTuple):
    """Some rows of the data. Arrays over a grid are laid out as [grid point, row of the data]."""

    x: np.ndarray
    y: np.ndarray
    roots: np.ndarray  # The square roots of the weights.
    dose: np.ndarray | None = None

    def best(self, *columns: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """The best points of a grid, and at each the coefficient of y on each of the columns."""
        rest = self.y * self.roots
        bases: list[np.ndarray] = []
        first, *others = (one * self.roots for one in columns)
        # With at most two columns, Gram-Schmidt does the whole grid at once.
        for column in (first, *others):
            pull = _dot(column, first) / _dot(first, first) if bases else 0.0
            basis = column - pull * first
            bases.append(_dot(basis, rest) / _dot(basis, basis))
            rest = rest - bases[-1] * basis
        bases[0] = bases[0] - pull * bases[-1]
        squares = _dot(rest, rest)[:, 0]
        order = np.argsort(squares)
        order = order[np.isfinite(squares[order])]
        return order, np.array(np.broadcast_arrays(*bases))[:, order, 0]

    def finite_x(self) -> np.ndarray:
        """The distinct values of x in order, without infinite ones such as the log of a 0 dose."""
        values = np.unique(self.x[np.isfinite(self.x)])
        return values if len(values) > 1 else np.array([0.0, 1.0])

    def scales(self, count: int) -> np.ndarray:
        """Distances along x, from well below the smallest gap to well beyond the whole range."""
        x = self.finite_x()
        reach = max(x[-1] - x[0], abs(x[-1]))
        least = max(np.diff(x)[0] / 4, 1e-6 * (x[-1] - x[0]))
        return np.exp(np.linspace(np.log(min(least, reach / 50)), np.log(10 * reach), count))

    def middles_and_widths(self, signs: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """A grid of midpoints and widths for an S-shaped curve, reaching beyond the data."""
        x = self.finite_x()
        span = x[-1] - x[0]
        among = np.interp(np.linspace(0, len(x) - 1, 6)[1:-1], np.arange(len(x)), x)
        middles = np.append(x[0] + span * np.linspace(-0.25, 1.25, 10), among)
        return _grid(middles, span * np.outer(signs, [0.015, 0.04, 0.1, 0.2, 0.5]).ravel())


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray((first * second).sum(axis=-1, keepdims=True))


def _grid(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(first, len(second)), np.tile(second, len(first))


Starts = tuple[np.ndarray, ...]  # Each parameter's values, with the best start first.


def _michaelis_menten(data: Sample) -> Starts:
    K = data.scales(30)
    best, (Vm,) = data.best(data.x / (K[:, None] + data.x))
    return Vm, K[best]


def _logistic(data: Sample) -> Starts:
    xmid, scal = data.middles_and_widths((1, -1))
    best, (Asym,) = data.best(1 / (1 + np.exp((xmid[:, None] - data.x) / scal[:, None])))
    return Asym, xmid[best], scal[best]


def _four_parameter_logistic(data: Sample) -> Starts:
    xmid, scal = data.middles_and_widths((1,))
    best, (A, rise) = data.best(1.0, 1 / (1 + np.exp((xmid[:, None] - data.x) / scal[:, None])))
    return A, A + rise, xmid[best], scal[best]


def _gompertz(data: Sample) -> Starts:
    middle, width = data.middles_and_widths((1, -1))
    best, (Asym,) = data.best(np.exp(-np.exp((middle[:, None] - data.x) / width[:, None])))
    return Asym, np.exp(middle / width)[best], np.exp(-1 / width[best])


def _weibull(data: Sample) -> Starts:
    x = data.finite_x()
    scales = np.append(data.scales(14), np.linspace(x[0], x[-1], 9)[1:])
    scale, pwr = _grid(scales, np.array([0.4, 0.7, 1, 1.5, 2.2, 3.3, 5, 8, 14]))
    best, (Asym, Drop) = data.best(1.0, -np.exp(-((data.x / scale[:, None]) ** pwr[:, None])))
    return Asym, Drop, -(pwr * np.log(scale))[best], pwr[best]


def _asymptotic(data: Sample) -> Starts:
    scale, origin = data.scales(30), data.finite_x()[0]
    best, (Asym, gap) = data.best(1.0, np.exp((origin - data.x) / scale[:, None]))
    return Asym, Asym + gap * np.exp(origin / scale[best]), -np.log(scale[best])


def _asymptotic_with_offset(data: Sample) -> Starts:
    scale, origin = data.scales(30), data.finite_x()[0]
    best, (Asym, gap) = data.best(1.0, np.exp((origin - data.x) / scale[:, None]))
    return Asym, -np.log(scale[best]), origin + scale[best] * np.log(-gap / Asym)


def _asymptotic_through_origin(data: Sample) -> Starts:
    scale = data.scales(30)
    best, (Asym,) = data.best(-np.expm1(-data.x / scale[:, None]))
    return Asym, -np.log(scale[best])


def _fast_and_slow(data: Sample) -> tuple[np.ndarray, np.ndarray]:
    fast, slow = _grid(rates := 1 / data.scales(20), rates)
    return fast[fast > slow], slow[fast > slow]


def _biexponential(data: Sample) -> Starts:
    fast, slow = _fast_and_slow(data)
    best, (A1, A2) = data.best(np.exp(-fast[:, None] * data.x), np.exp(-slow[:, None] * data.x))
    return A1, np.log(fast[best]), A2, np.log(slow[best])


def _first_order(data: Sample) -> Starts:
    """Swapping the two rates gives the same curve, so absorption is taken to be the faster."""
    Ka, Ke = _fast_and_slow(data)
    curves = np.exp(-Ke[:, None] * data.x) - np.exp(-Ka[:, None] * data.x)
    best, (inverse,) = data.best(data.dose * curves * (Ke * Ka / (Ka - Ke))[:, None])
    return np.log(Ke[best]), np.log(Ka[best]), -np.log(inverse)


@dataclass(frozen=True)
class SelfStart:
    inputs: tuple[str, ...]  # The last of them is x.
    parameters: tuple[str, ...]
    text: str
    grid_search: Callable[[Sample], Starts]

    @cached_property
    def expression(self) -> Node:
        return parse(self.text)

    def arguments(self, call: Call) -> dict[str, Node]:
        """A call's arguments, matched as in R."""
        names = (*self.inputs, *self.parameters)
        pairs = list(zip(call.keywords, call.arguments, strict=True))
        named = {keyword: node for keyword, node in pairs if keyword}
        if len(pairs) != len(names) or not named.keys() <= set(names):
            raise FormulaError(f"In {deparse(call)}: the arguments must be {listing(names)}.")
        unnamed = (node for keyword, node in pairs if not keyword)
        return {name: named[name] if name in named else next(unnamed) for name in names}

    def starts(self, sample: Sample) -> Iterator[dict[str, float]]:
        with np.errstate(all="ignore"):
            found = np.array(self.grid_search(sample)).T
        # Neighbours on the grid would fail alike, so the later starts are some way down the list.
        for row in found[np.isfinite(found).all(axis=1)][::3][:_STARTS]:
            yield dict(zip(self.parameters, row.tolist(), strict=True))


def _model(arguments: str, text: str, grid_search: Callable[[Sample], Starts]) -> SelfStart:
    inputs, parameters = (tuple(part.split()) for part in arguments.split(";"))
    return SelfStart(inputs, parameters, text, grid_search)


SELF_STARTS = {
    "SSmicmen": _model("input; Vm K", "Vm * input/(K + input)", _michaelis_menten),
    "SSlogis": _model("input; Asym xmid scal", "Asym/(1 + exp((xmid - input)/scal))", _logistic),
    "SSfpl": _model(
        "input; A B xmid scal",
        "A + (B - A)/(1 + exp((xmid - input)/scal))",
        _four_parameter_logistic,
    ),
    "SSgompertz": _model("x; Asym b2 b3", "Asym * exp(-b2 * b3^x)", _gompertz),
    "SSweibull": _model("x; Asym Drop lrc pwr", "Asym - Drop * exp(-exp(lrc) * x^pwr)", _weibull),
    "SSasymp": _model(
        "input; Asym R0 lrc", "Asym + (R0 - Asym) * exp(-exp(lrc) * input)", _asymptotic
    ),
    "SSasympOff": _model(
        "input; Asym lrc c0", "-Asym * expm1(-exp(lrc) * (input - c0))", _asymptotic_with_offset
    ),
    "SSasympOrig": _model(
        "input; Asym lrc", "-Asym * expm1(-exp(lrc) * input)", _asymptotic_through_origin
    ),
    "SSbiexp": _model(
        "input; A1 lrc1 A2 lrc2",
        "A1 * exp(-exp(lrc1) * input) + A2 * exp(-exp(lrc2) * input)",
        _biexponential,
    ),
    "SSfol": _model(
        "Dose input; lKe lKa lCl",
        "Dose * exp(lKe + lKa - lCl) * (exp(-exp(lKe) * input) - exp(-exp(lKa) * input))"
        "/(exp(lKa) - exp(lKe))",
        _first_order,
    ),
}


def self_start_of(node: Node) -> SelfStart | None:
    return SELF_STARTS.get(node.function.rpartition("::")[2]) if isinstance(node, Call) else None


def substituted(node: Node, meanings: dict[Node, Node]) -> Node:
    if node in meanings:
        return meanings[node]
    return map_children(node, lambda child: substituted(child, meanings))


def written_out(node: Node) -> Node:
    """With each self-starting model replaced by its expression."""
    if not any(map(self_start_of, parts_of(node))):
        return node
    node = map_children(node, written_out)
    if (model := self_start_of(node)) is None:
        return node
    assert isinstance(node, Call)
    meanings: dict[Node, Node] = {
        Name(name): one if isinstance(one, Name | Call) else Group(one)
        for name, one in model.arguments(node).items()
    }
    return substituted(model.expression, meanings)
