"""The response as classes, numbered alike in every partition of the rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.text_checks import check_texts
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError
from rlike.fits.by_row import by_row
from rlike.language.values.convert import as_factor, level_index, to_pandas
from rlike.language.values.kinds import Factor, Matrix, Value, stored_array, with_array
from rlike.results.by_name import LevelsByName
from rlike.results.tables import Table

# With this many parameters, the information matrix takes 32 MB, and a few seconds to invert in each
# iteration.
MOST_PARAMETERS = 2000
# A response with this few classes is never taken for an ID, even if each class has one row.
_FEW_CLASSES = 20


class ByClass(LevelsByName, Table):
    """A DataFrame with a column for each class."""


@dataclass(frozen=True, eq=False)
class Classes:
    """The classes with positive weight, in order. This holds no rows, so that Dask can ship it."""

    factor: Factor  # The levels, with no rows.
    totals: np.ndarray  # The weight of each class.
    # How each class appears in the data: as a level, a number, or a column of counts.
    keys: pd.Index
    are_counted: bool  # Whether the response is a matrix of counts.

    @classmethod
    def of(cls, source: RowSource, function: str) -> "Classes":
        design = source.recipe.design
        label = str(design.terms.response)
        response = design.prototypes[label]
        _refuse_identifier(function, label, len(getattr(response, "levels", ())), source)
        check_texts([label], design.prototypes, source.census.levels)
        totals = source.reduce(partial(_totals, _is_counts(response)), _added)
        totals = totals[totals > 0]
        _refuse_identifier(function, label, len(totals), source)
        if isinstance(response, Factor):
            keys = [level for level in response.in_order().levels if level in totals.index]
            factor = as_factor(replace(response, levels=tuple(keys)))
        elif isinstance(response, Matrix) and _is_counts(response):
            keys, names = totals.index, response.suffixes()
            factor = Factor(np.empty(0, int), tuple(names[one] or str(one + 1) for one in keys))
        else:
            keys = totals.index
            factor = as_factor(with_array(response, keys.to_numpy()))
        if len(set(factor.levels)) < len(keys):
            raise DataError(f"Two classes of the response {label!r} have the same name.")
        factor = replace(factor, codes=np.empty(0, int), kind="factor")
        return cls(factor, totals.loc[keys].to_numpy(float), pd.Index(keys), _is_counts(response))

    def __len__(self) -> int:
        return len(self.totals)

    @property
    def levels(self) -> list[str]:
        return list(self.factor.levels)

    def codes(self, frame: ModelFrame) -> np.ndarray:
        """Each row's class. A row of a class with no weight gets code 0, which affects nothing."""
        codes, keys = _factorized(frame)
        return np.maximum(self.keys.get_indexer(keys), 0).take(codes)

    def counts(self, frame: ModelFrame) -> np.ndarray:
        """[class, row], before the weights: a single 1 in each row, unless counts were given."""
        if self.are_counted:
            return frame.responses()[self.keys]
        return (self.codes(frame) == np.arange(len(self))[:, None]).astype(float)

    def weights(self, frame: ModelFrame) -> np.ndarray | None:
        """How many cases each row stands for, or None if every row is one case."""
        if not self.are_counted:
            return frame.weights
        return np.asarray(frame.responses().sum(axis=0) * _prior_weights(frame))

    def by_row(self, frame: ModelFrame, values: np.ndarray, kind: type = ByClass) -> Any:
        """A table with a column for each class.

        Both 4 and "4" select the column of class 4. If the result is an array, only "4" does.
        """
        columns = list(level_index(self.factor)) if frame.has_labels else self.levels
        return by_row(frame, values, columns, kind)

    def as_column(self, codes: np.ndarray) -> Any:
        return to_pandas(replace(self.factor, codes=codes))


def _is_counts(response: Value) -> bool:
    return isinstance(response, Matrix) and len(response.columns) > 1


def _prior_weights(frame: ModelFrame) -> np.ndarray:
    return np.ones(len(frame)) if frame.weights is None else frame.weights


def _factorized(frame: ModelFrame) -> tuple[np.ndarray, pd.Index]:
    """The response as codes into the levels or the numbers of this one partition."""
    response = frame.value(str(frame.terms.response))
    if isinstance(response, Factor):
        return response.codes, pd.Index(response.levels, dtype=object)
    codes, values = pd.factorize(stored_array(response).ravel())
    return codes, pd.Index(values)


def _totals(is_counts: bool, matrix: DesignMatrix) -> Any:
    frame = matrix.frame
    if not is_counts:
        codes, keys = _factorized(frame)
        return pd.Series(np.bincount(codes, frame.weights, len(keys)), keys).sort_index()
    counts = frame.responses()
    problem = f"The response {frame.terms.response!r} has counts, so none may be negative. See"
    frame.refuse((counts < 0).any(axis=0), problem, "")
    return pd.Series(counts @ _prior_weights(frame))


def _added(parts: list[Any]) -> Any:
    return pd.concat([one for one in parts if len(one)] or parts).groupby(level=0).sum()


def _refuse_identifier(function: str, label: str, count: int, source: RowSource) -> None:
    census, response = source.census, source.recipe.design.prototypes[label]
    is_case_by_row = not (_is_counts(response) or census.heaviest > 1)
    if count > MOST_PARAMETERS or (is_case_by_row and count > max(_FEW_CLASSES, census.rows / 2)):
        raise DataError(
            f"The response {label!r} has {count:,} classes on {census.rows:,} rows, which is too "
            f"many for {function}(). Is it an ID or a measurement? Group its values, or use lm()."
        )


def check_size(function: str, parameters: int, classes: int, columns: int) -> None:
    if parameters > MOST_PARAMETERS:
        raise DataError(
            f"{classes:,} classes and {columns:,} columns make {parameters:,} parameters, but "
            f"{function}() takes up to {MOST_PARAMETERS:,}. Merge classes, or use fewer terms."
        )
