"""The way back from the linear predictor to the response: a link, then a transformation."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rlike.fits.capabilities import LinearPredictor
from rlike.fits.families.links import Link
from rlike.language.formulas.syntax import Call, Chain, Constant, Group, Name, Node
from rlike.language.formulas.terms import special_kind
from rlike.language.values.user_table import UserTable
from rlike.printing.numbers import format_number

# A step takes values nearer to the response, and gives its derivative there too.
Step = Callable[[np.ndarray], tuple[Any, Any]]


def _line(times: float, plus: float, values: np.ndarray) -> tuple[Any, Any]:
    return times * values + plus, times


def _inverse_link(link: Link, values: np.ndarray) -> tuple[Any, Any]:
    return link.inverse(values), link.slope(values)


def _exponential(values: np.ndarray) -> tuple[Any, Any]:
    return (np.exp(values),) * 2


def _exponential_less_one(values: np.ndarray) -> tuple[Any, Any]:
    return np.expm1(values), np.exp(values)


def _square(values: np.ndarray) -> tuple[Any, Any]:
    roots = np.maximum(values, 0)
    return roots**2, 2 * roots


def _sine_squared(values: np.ndarray) -> tuple[Any, Any]:
    angles = values.clip(0, np.pi / 2)
    return np.sin(angles) ** 2, np.sin(2 * angles)


def _logarithm(values: np.ndarray) -> tuple[Any, Any]:
    return np.log(np.maximum(values, 0)), 1 / values


_UNDO: dict[str, tuple[Step, ...]] = {
    "log": (_exponential,),
    "log2": (partial(_line, math.log(2), 0), _exponential),
    "log10": (partial(_line, math.log(10), 0), _exponential),
    "log1p": (_exponential_less_one,),
    "sqrt": (_square,),
    "asin.sqrt": (_sine_squared,),
    "exp": (_logarithm,),
    "identity": (),
}


@dataclass(frozen=True)
class Scale:
    name: str
    steps: tuple[Step, ...] | None  # None if the transformation cannot be undone.
    label: str = "response"  # The heading of back-transformed estimates.
    # The heading of back-transformed differences, where they mean something.
    ratio: str | None = None
    link: "Scale | None" = None  # The link alone, if there is a transformation too.

    @property
    def long_name(self) -> str:
        return "asin(sqrt(mu))" if self.name == "asin.sqrt" else self.name

    def undone(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values on the response's scale, and their derivatives."""
        slopes = np.ones_like(values)
        with np.errstate(all="ignore"):
            for step in self.steps or ():
                values, slope = step(values)
                slopes = slopes * slope
        return values, slopes

    def of_differences(self) -> "Scale | None":
        if self.ratio == "odds.ratio" or self.name == "clr":  # The centred log ratio.
            name = re.sub("logit|clr", "log odds ratio", self.name)
            return Scale(name, _UNDO["log"], "odds.ratio", "odds.ratio")
        return replace(self, label=self.ratio) if self.ratio else None


LOGARITHM = Scale("log", _UNDO["log"], ratio="ratio")


def scale_of(fit: LinearPredictor) -> Scale | None:
    """None if the linear predictor is on the response's own scale."""
    link, transformation = link_scale(fit.link, fit.mean_name), _transformation(fit)
    if link is None or transformation is None or transformation.steps is None:
        return link or transformation
    steps = (*(link.steps or ()), *transformation.steps)
    ratio = None if transformation.steps else link.ratio
    return Scale(f"{transformation.name}[{link.name}]", steps, ratio=ratio, link=link)


def link_scale(link: Link, mean_name: str) -> Scale | None:
    if link.name == "identity":
        return None
    return Scale(
        link.name,
        _UNDO.get(link.name, (partial(_inverse_link, link),)),
        mean_name,
        {"log": "ratio", "logit": "odds.ratio"}.get(link.name),
    )


def _transformation(fit: LinearPredictor) -> Scale | None:
    node = fit.terms.variables[str(fit.terms.response)]
    if special_kind(node):
        return None
    match node:
        case Chain((Constant(spelling, float(times)), Call() as inner), ("*",)) if times:
            if (scale := _function_scale(inner)) and scale.steps is not None:
                steps: tuple[Step, ...] = partial(_line, 1 / times, 0), *scale.steps
                return Scale(f"{spelling}*{scale.name}", steps)
        case Call("scale", (Name(name), *_)):
            at_zero, at_one = fit.recipe.response(UserTable({name: np.array([0.0, 1.0])})).tolist()
            unit = 1 / (at_one - at_zero)
            shown = ", ".join(format_number(one, 3) for one in (-at_zero * unit, unit))
            return Scale(f"scale({shown})", (partial(_line, unit, -at_zero * unit),))
    return _function_scale(node)


def _function_scale(node: Node) -> Scale | None:
    """Only the outer function is undone, and a constant that is added inside it."""
    match node:
        case Group(inner):
            return _function_scale(inner)
        case Call("asin", (Call("sqrt"),)):
            return Scale("asin.sqrt", _UNDO["asin.sqrt"])
        case Call("log", (_, Constant(spelling, float(base)))) if base > 0:
            steps = (partial(_line, math.log(base), 0), _exponential)
            return Scale(f"log{spelling}", steps, ratio="ratio")
        case Call("cbind" | "factor" | "as.factor"):
            return None
        case Call(name, (Chain((_, Constant(spelling, float(shift))), ("+",)),)) if _UNDO.get(name):
            return Scale(f"{name}(mu + {spelling})", (*_UNDO[name], partial(_line, 1, -shift)))
        case Call(function, arguments):
            name = "identity" if function == "I" else function
            is_log = name in ("log", "log2", "log10") and len(arguments) == 1
            undo = _UNDO.get(name) if len(arguments) == 1 else None
            return Scale(name, undo, ratio="ratio" if is_log else None)
    return None
