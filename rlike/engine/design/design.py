"""Which columns X has: R's rule for coding factors, and the columns' names."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product as combinations
from typing import Any, NamedTuple

import numpy as np

from rlike.engine.design.request import Request
from rlike.errors import ArgumentError, DataError, listing
from rlike.language.formulas.algebra import check_size
from rlike.language.formulas.terms import Term, Terms, without_margin
from rlike.language.values.codings import Coding, Contrast, dummies
from rlike.language.values.collation import collate
from rlike.language.values.kinds import Factor, Matrix, Value
from rlike.language.values.level_columns import MANY_LEVELS
from rlike.numerics.limits import MAX_BORDER, MAX_DENSE_COLUMNS, MAX_LEVELS, check_cells

INTERCEPT = "(Intercept)"


@dataclass(frozen=True, eq=False)
class Part:
    """One variable's share of a term. `coding[j][level]` is a factor's column j."""

    label: str
    names: tuple[str, ...]
    coding: Any = None  # An array, or LevelColumns.


class TermColumns(NamedTuple):
    """A term's columns are the products of its parts' columns. The intercept has no parts."""

    term: Term
    parts: tuple[Part, ...]
    span: slice

    @property
    def columns(self) -> range:
        return range(self.span.start, self.span.stop)

    @property
    def is_of_factors(self) -> bool:
        """Whether it has factors, and nothing else."""
        return bool(self.parts) and all(part.coding is not None for part in self.parts)


def cross_columns(parts: list[np.ndarray]) -> np.ndarray:
    """All products of one column from each part, the first part varying fastest."""
    result = parts[0]
    for part in parts[1:]:
        shape = (len(part) * len(result), part.shape[1])
        result = np.multiply(part[:, None], result, dtype=float).reshape(shape)
    return result


class Design:
    """The columns for some terms, given each variable's type and levels.

    A `saturated` design has an intercept and a dummy for every level. Its columns span those
    of any design on some of its terms, whatever the contrasts; see `recoding`.
    """

    def __init__(
        self,
        terms: Terms,
        prototypes: dict[str, Value],
        request: Request,
        *,
        saturated: bool = False,
    ) -> None:
        if request.grammar.implies_intercept and not terms.intercept:
            terms = replace(terms, intercept=True)
        self.terms = terms
        self.prototypes = dict(prototypes)
        self.factors = {
            label: value
            for label in terms.predictors
            if isinstance(value := prototypes[label], Factor)
        }
        full = self._with_all_dummies(saturated)
        self.contrasts = {} if saturated else self._contrasts(request)
        largest = self._factor_to_absorb(full)
        self._check_width(full, largest)
        for label, factor in self.factors.items():
            if factor.kind == "text":
                factor = replace(factor, levels=tuple(collate(factor.levels)))
                self.factors[label] = self.prototypes[label] = factor
        parts: dict[tuple[str, bool], Part] = {}
        self.blocks: list[TermColumns] = []
        self.width = 0
        for term in [()] * (terms.intercept or saturated) + list(terms.terms):
            keys = [(label, (term, label) in full) for label in term]
            for key in keys:
                parts[key] = parts.get(key) or self._part(*key)
            own = tuple(parts[key] for key in keys)
            start, self.width = self.width, self.width + math.prod([len(one.names) for one in own])
            self.blocks.append(TermColumns(term, own, slice(start, self.width)))
        self.intercept = terms.intercept or saturated
        # A factor with so many levels that its columns are never made.
        self.absorbed = next((one for one in self.blocks if one.term == (largest,)), None)

    def _with_all_dummies(self, saturated: bool) -> set[tuple[Term, str]]:
        """A factor gets contrasts only if the rest of its term is within an earlier term."""
        uses = [
            (term, label) for term in self.terms.terms for label in term if label in self.factors
        ]
        if saturated or not uses:
            return set(uses)
        full = set() if self.terms.intercept else {uses[0]}
        return full | (without_margin(self.terms.with_specials) & set(uses))

    def _factor_to_absorb(self, full: set[tuple[Term, str]]) -> str | None:
        """The largest factor of many levels that is a term on its own, and in no other."""
        sizes = {
            label: count
            for label, factor in self.factors.items()
            if (count := len(factor.levels)) > MANY_LEVELS
            and [term for term in self.terms.terms if label in term] == [(label,)]
            and (((label,), label) in full or self.contrasts[label].level_columns(count))
        }
        return max(sizes, key=sizes.__getitem__, default=None)

    def _check_width(self, full: set[tuple[Term, str]], absorbed: str | None) -> None:
        def width(term: Term, label: str) -> int:
            value = self.prototypes[label]
            if isinstance(value, Factor):
                return len(value.levels) - ((term, label) not in full)
            return len(value.columns) if isinstance(value, Matrix) else 1

        widths = {
            term: math.prod([width(term, label) for label in term]) for term in self.terms.terms
        }
        advice = "Is a variable in it an ID? Remove it, or group its levels."
        levels = widths.pop((absorbed,)) if absorbed else 0
        if (total := sum(widths.values()) + self.terms.intercept) > MAX_DENSE_COLUMNS:
            widest = max(widths, key=widths.__getitem__)
            if any(getattr(self.prototypes[label], "kind", "") == "ordered" for label in widest):
                advice += " An ordered factor can have more levels once it is unordered."
            check_size(total, f"{':'.join(widest)} alone has {widths[widest]:,}. {advice}")
        if levels > MAX_LEVELS:
            raise DataError(f"{absorbed} passes the limit of {MAX_LEVELS:,} levels. {advice}")
        table = f"The table of the levels of {absorbed} by the other columns"
        check_cells(levels, total, table, MAX_BORDER)

    def _contrasts(self, request: Request) -> dict[str, Contrast]:
        chosen = {}
        for label, factor in self.factors.items():
            if len(factor.levels) < 2:
                raise DataError(
                    f"{label!r} has only one level, {listing(factor.levels)}, on the rows in use. "
                    "A factor needs two or more: remove it from the formula."
                )
            given = request.contrasts.get(label, request.contrasts.get(label.strip("`")))
            default = Contrast(request.default_contrasts[factor.kind == "ordered"])
            chosen[label] = (factor.contrast or default) if given is None else Contrast(given)
        for label in request.contrasts.keys() & self.terms.predictors - chosen.keys():
            raise ArgumentError(f"contrasts names {label!r}, which is numeric. Make it a factor.")
        return chosen

    def _part(self, label: str, all_dummies: bool) -> Part:
        value = self.prototypes[label]
        if isinstance(value, Factor):
            levels = value.levels
            coding: Coding = (
                dummies(levels) if all_dummies else self.contrasts[label].coding(levels, label)
            )
            return Part(
                label, tuple([label + suffix for suffix in coding.suffixes]), coding.columns
            )
        if isinstance(value, Matrix) and len(value.columns) > 1:
            return Part(label, tuple(label + suffix for suffix in value.suffixes()))
        return Part(label, (label,))

    @cached_property
    def names(self) -> list[str]:
        names: list[str] = []
        for block in self.blocks:
            parts = [part.names for part in reversed(block.parts)] or [(INTERCEPT,)]
            crossed = (":".join(reversed(one)) for one in combinations(*parts))
            names += parts[0] if len(parts) == 1 else crossed
        return names

    @cached_property
    def assign(self) -> np.ndarray:
        """The number of each column's term, with 0 for the intercept."""
        widths = [len(block.columns) for block in self.blocks]
        return np.repeat(np.arange(len(widths)) + (not self.intercept), widths)

    @property
    def term_blocks(self) -> list[TermColumns]:
        return self.blocks[self.intercept :]

    def recoding(self, saturated: "Design", rows: np.ndarray) -> np.ndarray:
        """Rewrite rows of [X Y] from a saturated design's columns into this design's."""
        sources = {frozenset(block.term): block for block in saturated.blocks}
        pieces = []
        for block in self.blocks:
            source = sources[frozenset(block.term)]
            if block.term == source.term and not self.factors.keys() & block.term:
                pieces.append(rows[:, source.span])
                continue
            sizes = [len(part.names) for part in source.parts]
            grid = np.indices(sizes[::-1]).reshape(len(sizes), math.prod(sizes))
            picks = dict(zip(source.term[::-1], grid, strict=True))
            maps = [np.ones((1, math.prod(sizes)))]
            for part in block.parts:
                if part.coding is None:
                    maps.append(np.eye(len(part.names))[:, picks[part.label]])
                else:
                    codes = Factor(picks[part.label], saturated.factors[part.label].levels)
                    maps.append(
                        part.coding.take(codes.recoded(self.factors[part.label].levels).codes, 1)
                    )
            pieces.append(rows[:, source.span] @ cross_columns(maps).T)
        return np.hstack([*pieces, rows[:, saturated.width :]])
