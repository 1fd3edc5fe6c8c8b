"""Centred cross-products of columns, in a form that merges across blocks of rows."""

from typing import NamedTuple

import numpy as np


class Comoments(NamedTuple):
    size: int
    origin: np.ndarray  # The first row, so that a constant column becomes exactly zero.
    means: np.ndarray  # Measured from `origin`. Both are column vectors.
    products: np.ndarray

    @classmethod
    def of(cls, columns: np.ndarray) -> "Comoments":
        """`columns[j]` is one column. They are overwritten."""
        size = columns.shape[1]
        if not size:
            nothing = np.zeros((len(columns), 1))
            return cls(0, nothing, nothing, np.zeros((len(columns),) * 2))
        origin = columns[:, :1].copy()
        columns -= origin
        means = np.add.reduce(columns, axis=1, keepdims=True) / size
        columns -= means
        return cls(size, origin, means, columns.dot(columns.T))

    @property
    def covariances(self) -> np.ndarray:
        return self.products / (self.size - 1 if self.size > 1 else np.nan)

    @classmethod
    def merge(cls, parts: list["Comoments"]) -> "Comoments":
        filled = [part for part in parts if part.size]
        if len(filled) < 2:
            return (filled or parts)[0]
        sizes = np.array([part.size for part in filled])
        origin = filled[0].origin
        means = np.hstack([part.origin - origin + part.means for part in filled])
        centre = (means @ sizes / sizes.sum())[:, None]
        between = (means - centre) * np.sqrt(sizes)
        products = sum((part.products for part in filled), between @ between.T)
        return cls(int(sizes.sum()), origin, centre, products)
