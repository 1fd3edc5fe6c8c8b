"""Centred cross-products of columns, in a form that merges across blocks of rows."""

from typing import NamedTuple

import numpy as np


class Comoments(NamedTuple):
    size: int
    means: np.ndarray
    products: np.ndarray

    @classmethod
    def of(cls, columns: np.ndarray) -> "Comoments":
        """`columns[j]` is one column. They are overwritten."""
        size = columns.shape[1]
        if not size:
            return cls(0, np.zeros(len(columns)), np.zeros((len(columns),) * 2))
        # From the first row, so that a constant column becomes exactly zero.
        origin = columns[:, 0].copy()
        columns -= origin[:, None]
        means = columns.sum(axis=1) / size
        columns -= means[:, None]
        return cls(size, origin + means, columns @ columns.T)

    @classmethod
    def merge(cls, parts: list["Comoments"]) -> "Comoments":
        filled = [part for part in parts if part.size]
        if len(filled) < 2:
            return (filled or parts)[0]
        sizes = np.array([part.size for part in filled])
        offsets = np.array([part.means - filled[0].means for part in filled])
        centre = sizes @ offsets / sizes.sum()
        between = (offsets - centre).T * np.sqrt(sizes)
        products = sum((part.products for part in filled), between @ between.T)
        return cls(int(sizes.sum()), filled[0].means + centre, products)
