"""Counts and sums over the rows of a fit. They add up over Dask's partitions."""

from collections import Counter, defaultdict
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.text_checks import level_counts
from rlike.errors import DataError
from rlike.language.values.kinds import Factor, is_text, kind_of, numbers, take


class Totals(NamedTuple):
    """Sums over the rows that few functions need."""

    weights: float
    log_weights: float
    response_hash: int  # The hashes do not depend on the order of the rows.
    unused_hash: int
    length: int

    @classmethod
    def of(cls, frame: ModelFrame) -> "Totals":
        weights, label = frame.weights, frame.terms.response
        response = np.zeros(len(frame)) if label is None else frame.value(label)
        if isinstance(response, Factor) and is_text(response):  # Codes differ between partitions.
            response = response.lookup(pd.util.hash_array(np.array(response.levels, object)), 0)
        responses = np.atleast_2d(numbers(response))[0] + 0.0
        unused = frame.index[:0] if frame.rows is None else frame.index.delete(frame.rows)
        unused_hash = _hash(pd.util.hash_pandas_object(unused).to_numpy()) if len(unused) else 0
        if weights is None:
            return cls(len(frame), 0.0, _hash(responses), unused_hash, len(frame.index))
        positive = weights > 0
        log_weights, response_hash = np.log(weights[positive]).sum(), _hash(responses[positive])
        return cls(weights.sum(), log_weights, response_hash, unused_hash, len(frame.index))

    @classmethod
    def merge(cls, parts: list["Totals"]) -> "Totals":
        return cls(*map(sum, zip(*parts, strict=True)))

    def same_rows(self, other: "Totals", has_one_response: bool) -> bool:
        """Whether the responses match and, for data of equal length, the unused rows do too."""
        if has_one_response and self.response_hash != other.response_hash:
            return False
        return self.length != other.length or self.unused_hash == other.unused_hash


def _hash(values: np.ndarray) -> int:
    """A sum of each value's scrambled bits, so that the hashes of partitions add up."""
    mixed = values.view(np.uint64) >> np.uint64(32)
    mixed ^= values.view(np.uint64)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed *= mixed
    mixed >>= np.uint64(28)
    return int(mixed.sum())


class Census(NamedTuple):
    """How many rows a fit has, how many it dropped, and what its checks must know of them."""

    rows: int  # In use, those of weight zero included.
    observations: int  # With a weight above zero.
    dropped: int
    missing: dict[str, int]
    lightest: float
    heaviest: float
    levels: dict[str, Counter[str]]  # How often each value of text occurs, on incomplete rows too.

    @classmethod
    def of(cls, frame: ModelFrame) -> "Census":
        rows, weights = len(frame), frame.weights
        texts = [one for one in frame.terms.in_use if kind_of(frame.variables[one]) == "text"]
        levels = {
            label: level_counts(take(frame.variables[label], frame.selected)) for label in texts
        }
        if weights is None:
            return cls(rows, rows, frame.dropped, frame.missing, 1.0, 1.0, levels)
        observations = int(np.count_nonzero(weights))
        extremes = weights.min(initial=np.inf), weights.max(initial=0)
        return cls(rows, observations, frame.dropped, frame.missing, *extremes, levels)

    @classmethod
    def merge(cls, parts: list["Census"]) -> "Census":
        rows, observations, dropped, missing, lightest, heaviest, texts = zip(*parts, strict=True)
        gaps = sum(map(Counter, missing), Counter[str]())
        levels = defaultdict[str, Counter[str]](Counter)
        for label, counts in chain.from_iterable(one.items() for one in texts):
            levels[label] += counts
        extremes = min(lightest), max(heaviest)
        return cls(sum(rows), sum(observations), sum(dropped), gaps, *extremes, dict(levels))

    @property
    def weights_vary(self) -> bool:
        return self.lightest != self.heaviest

    def check(self) -> None:
        if self.rows and not self.observations:
            raise DataError("All weights are zero, so there is nothing to fit.")
        if self.dropped and not self.rows:
            worst = sorted(self.missing, key=self.missing.__getitem__, reverse=True)[:5]
            counts = ", ".join(f"{label!r} on {self.missing[label]}" for label in worst)
            raise DataError(
                f"There are no complete rows: of {self.dropped}, values are missing in {counts}. "
                "Leave out or fill the variable. (mean() and sd() in a formula need na.rm = TRUE.)"
            )
        if not self.rows:
            raise DataError("There are no rows to fit: the data are empty, or subset picks none.")
