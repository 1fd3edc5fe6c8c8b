"""Linear equations in the coefficients' own names, such as `2*factor(cyl)6:wt = I(wt^2)`.

Those names are no R syntax. So they are found first, and the formula parser reads the rest.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlike.errors import ArgumentError, FormulaError, listing, suggestion
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import Chain, Constant, Group, Name, Node, Prefix
from rlike.printing.numbers import number_label

_AFTER_A_NAME = re.compile(r"(?=[-+*/)=<>]|$)")
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SYMBOL = re.compile(r"[<>=]=?|[-+*/()]")
_RELATIONS = {"=": "=", "==": "=", "<=": "<=", ">=": ">="}


class Equation(NamedTuple):
    weights: np.ndarray
    rhs: float
    relation: str | None  # "=", "<=" or ">="; None if the text has only one side.


class EquationReader:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.places: dict[str, list[int]] = {}
        for place, name in enumerate(names):
            self.places.setdefault(_squeezed(name), []).append(place)

    def __call__(self, text: str) -> Equation:
        tokens = self._tokens(text)
        cuts = [place for place, token in enumerate(tokens) if token in _RELATIONS]
        sides = [tokens[: cuts[0]], tokens[cuts[0] + 1 :]] if cuts else [tokens, ["0"]]
        try:
            with np.errstate(all="ignore"):
                left, right = (self._linear(parse(" ".join(side))) for side in sides)
                row = left - right
        except FormulaError:
            row = np.array([np.nan])
        if not np.isfinite(row).all():
            raise ArgumentError(
                f'The hypothesis {text!r} is not one linear equation, such as "a - 2*b = 1".'
            )
        return Equation(row[:-1], 0.0 - row[-1], _RELATIONS[tokens[cuts[0]]] if cuts else None)

    def _tokens(self, text: str) -> list[str]:
        """Numbers, operators, and `b7` for the coefficient in place 7. The longest name wins."""
        rest, tokens = _squeezed(text), [""]
        while rest:
            starts = (rest[: end.start()] for end in _AFTER_A_NAME.finditer(rest))
            if names := [start for start in starts if start in self.places]:
                tokens += ["*"] * bool(_NUMBER.fullmatch(tokens[-1]))  # As in "2 wt".
                tokens.append(f"b{self._place(names[-1], text)}")
                rest = rest[len(names[-1]) :]
            elif found := _NUMBER.match(rest) or _SYMBOL.match(rest):
                tokens.append(found[0])
                rest = rest[found.end() :]
            else:
                unknown = re.split(r"[-+*/=<>](?![^(]*\))", rest)[0] or rest
                raise ArgumentError(
                    f"The hypothesis {text!r} names {unknown!r}, which is not a coefficient."
                    f"{suggestion(unknown, self.names)} The coefficients are {listing(self.names)}."
                )
        return tokens[1:]

    def _place(self, squeezed: str, text: str) -> int:
        alike = self.places[squeezed]
        exact = alike if len(alike) == 1 else [one for one in alike if self.names[one] in text]
        if len(exact) != 1:
            raise ArgumentError(
                f"In the hypothesis {text!r}, {self.names[alike[0]]!r} could be any of "
                f"{len(alike)} coefficients. Give the hypothesis as a matrix."
            )
        return exact[0]

    def _linear(self, node: Node) -> np.ndarray:
        """The weight of each coefficient, and then the constant. NaN if it is not linear."""
        row = np.zeros(len(self.names) + 1)
        match node:
            case Constant(spelling):
                row[-1] = float(spelling)
            case Name(name):
                row[int(name[1:])] = 1
            case Group(inner) | Prefix("+", inner):
                row = self._linear(inner)
            case Prefix("-", inner):
                row -= self._linear(inner)
            case Chain((first, *others), operators):
                row = self._linear(first)
                for operator, other in zip(operators, others, strict=True):
                    row = _combined(row, operator, self._linear(other))
            case _:
                row[-1] = np.nan
        return row


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("`", "")


def _combined(left: np.ndarray, operator: str, right: np.ndarray) -> np.ndarray:
    if operator in ("+", "-"):
        return np.asarray(left + right if operator == "+" else left - right)
    if operator in ("*", "/") and not right[:-1].any():
        return np.asarray(left * right[-1] if operator == "*" else left / right[-1])
    return np.asarray(right * (left[-1] if operator == "*" and not left[:-1].any() else np.nan))


def spelled_sum(weights: np.ndarray, names: Sequence[str]) -> str:
    """The left side of an equation, with the spacing of the R package car."""
    parts = []
    for place in np.flatnonzero(weights).tolist():
        size = abs(float(weights[place]))
        multiple = "" if size == 1 else f"{_spaced(size)} "
        parts.append(f"{' - ' if weights[place] < 0 else '  + '}{multiple}{names[place]}")
    return "".join(parts).removeprefix("  + ").lstrip() or "0"


def spelled_equation(weights: np.ndarray, rhs: float, names: Sequence[str]) -> str:
    right = number_label(float(rhs)).replace("-", " - ").replace("+", " + ").lstrip()
    return f"{spelled_sum(weights, names)} = {right}"


def _spaced(size: float) -> str:
    return number_label(size).replace("-", " - ").replace("+", "  + ")
