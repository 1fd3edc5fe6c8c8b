"""What a table of means or contrasts shows: some rows of a family, in some order."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rlike.after.means.inference import Inference
from rlike.after.means.linear_functions import Functions
from rlike.after.means.means_table import MeansList, MeansTable
from rlike.errors import ArgumentError, inapplicable


class Shown(NamedTuple):
    """Rows that were selected stay in their family, so their adjustment stays as it was."""

    family: Functions
    places: np.ndarray
    labels: pd.Index

    @classmethod
    def by(cls, object: Any, function: str) -> Self:
        """What a table shows, or what the first of several tables shows."""
        table = next(iter(object.values())) if isinstance(object, MeansList) else object
        if not isinstance(table, MeansTable):
            raise inapplicable(function, table)
        if table._functions is None:
            raise ArgumentError(
                f"{function}() needs rows of one table from emmeans() or contrast(), not joint "
                "tests or several tables joined."
            )
        if (places := table._places()) is None:
            raise ArgumentError(
                f"{function}() needs rows of a table from emmeans() or contrast(), with their "
                f"numbers and their labels as they were. Call {function}() first, and edit its "
                "result."
            )
        return cls(table._functions, places, table.index)

    @property
    def functions(self) -> Functions:
        """The functions of the shown rows alone."""
        return self.family.take(self.places)

    def take(self, rows: np.ndarray) -> Self:
        return self._replace(places=self.places[rows], labels=self.labels[rows])

    def viewed(self, *, null: Any = None, **view: Any) -> Self:
        """Change the view. With other groups or adjustment, the shown rows form new families."""
        family, old = self.family.viewed(**view), self.family.view
        result = self._replace(family=family)
        if (family.view.by, family.view.adjust) != (old.by, old.adjust):
            result = self._replace(family=result.functions, places=np.arange(len(self.places)))
        if null is None:
            return result
        nulls = result.family.null_values.copy()
        nulls[result.places] = result.functions.read_nulls(null, self.labels)
        return result._replace(family=replace(result.family, nulls=nulls))

    def table(self, *, is_summary: bool = False) -> MeansTable:
        whole = Inference(self.family).table(is_summary=is_summary)
        return whole.take(self.places).set_axis(self.labels)  # type: ignore[no-any-return]
