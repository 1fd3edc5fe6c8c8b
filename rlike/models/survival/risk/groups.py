"""The groups that some variables make together: strata, or the curves of a plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.text_checks import check_spellings
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError, listing
from rlike.language.evaluation.memory import merge_levels
from rlike.language.values.collation import collate
from rlike.language.values.convert import as_factor
from rlike.language.values.exact import distinct
from rlike.language.values.kinds import Factor
from rlike.language.values.levels import on_levels
from rlike.printing.layout import pad


@dataclass(frozen=True, eq=False)
class Combinations:
    """The combinations of levels that occur, in order, with the first variable slowest."""

    names: tuple[str, ...]
    factors: tuple[Factor, ...]  # Each with one entry for each combination.

    @classmethod
    def of(cls, names: Sequence[str], factors: Sequence[Factor]) -> Self:
        shape = [len(factor.levels) for factor in factors]
        if math.prod(shape) >= 2**62:
            raise DataError(f"{listing(names)} have too many combinations of levels.")
        keys = _keys(factors)
        if len(factors) == 1:
            codes: Sequence[np.ndarray] = [np.flatnonzero(factors[0].counts())]
        else:
            used = distinct(keys[keys >= 0])[1].astype(np.intp)
            codes = np.unravel_index(used, shape) if len(used) else [used] * len(shape)
        found = [
            Factor(own, factor.levels, numbered=factor.numbered)
            for own, factor in zip(codes, factors, strict=True)
        ]
        return cls(tuple(names), tuple(found))

    @classmethod
    def merge(cls, parts: list[Self]) -> Self:
        factors = []
        for pieces in zip(*(part.factors for part in parts), strict=True):
            numbered = any(piece.numbered for piece in pieces)
            levels = merge_levels(collate, numbered, [piece.levels for piece in pieces])
            codes = np.concatenate([on_levels(piece, levels, "").codes for piece in pieces])
            factors.append(Factor(codes, levels, numbered=numbered))
        return cls.of(parts[0].names, factors)

    def __len__(self) -> int:
        return len(self.factors[0]) if self.factors else 1

    def codes(self, factors: Sequence[Factor]) -> np.ndarray:
        """The combination of each row, with -1 where a value is missing."""
        triples = zip(factors, self.factors, self.names, strict=True)
        recoded = [on_levels(factor, own.levels, name) for factor, own, name in triples]
        keys, known = _keys(recoded), _keys(self.factors)
        if len(known) == math.prod(len(own.levels) for own in self.factors):
            return keys
        places = np.searchsorted(known, keys)
        if (new := (np.append(known, -1)[places] != keys) & (keys >= 0)).any():
            values = [one.levels[one.codes[new.argmax()]] for one in recoded]
            raise DataError(
                f"No row of the fit has {listing(values)} for {listing(self.names)}. "
                "Correct the values, or leave those rows out."
            )
        return np.where(keys < 0, -1, places)

    def labels(self, prefixes: Sequence[str], separator: str = ", ") -> list[str]:
        """As R's `strata` writes them: after the first variable, each is padded to one width."""
        columns: list[list[str]] = []
        for prefix, factor in zip(prefixes, self.factors, strict=True):
            texts = [prefix + factor.levels[code] for code in factor.codes.tolist()]
            columns.append(pad(texts, right=False) if prefix and columns and texts else texts)
        return list(map(separator.join, zip(*columns, strict=True)))


def _keys(factors: Sequence[Factor]) -> np.ndarray:
    keys = factors[0].codes.astype(np.intp)
    for factor in factors[1:]:
        is_known = (keys >= 0) & (factor.codes >= 0)
        keys = np.where(is_known, keys * len(factor.levels) + factor.codes, -1)
    return keys


class Groups(Combinations):
    """The combinations of some variables on the rows in use. No variables means one group."""

    @classmethod
    def on_rows(cls, source: RowSource, names: Sequence[str]) -> Self:
        check_spellings(names, source.recipe.design.prototypes)
        return source.reduce(partial(cls._in, names), cls.merge) if names else cls((), ())

    @classmethod
    def _in(cls, names: Sequence[str], matrix: DesignMatrix) -> Self:
        return cls.of(names, [as_factor(matrix.frame.value(name)) for name in names])

    def of_rows(self, frame: ModelFrame) -> np.ndarray:
        if not self.names:
            return np.zeros(len(frame), dtype=np.intp)
        return self.codes([as_factor(frame.value(name)) for name in self.names])

    def part(self, names: Sequence[str]) -> tuple["Groups", np.ndarray]:
        """The groups that some of the variables make, and which one each current group is in."""
        if not names:
            return Groups((), ()), np.zeros(len(self), dtype=np.intp)
        factors = [self.factors[self.names.index(name)] for name in names]
        found = Groups.of(names, factors)
        return found, found.codes(factors)

    def titles(self) -> list[str]:
        """Such as "sex=1, ph.ecog=0"."""
        return self.labels([f"{name.strip('`')}=" for name in self.names])

    def levels(self) -> list[str]:
        """Labels without names, for levels that explain themselves, as those of `strata()` do."""
        return self.labels([""] * len(self.names))
