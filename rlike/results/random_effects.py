"""A table for each grouping factor of a mixed model, with a row for each of its groups."""

import numpy as np
import pandas as pd

from rlike.language.values.level_names import names_of
from rlike.results.base import Fields
from rlike.results.by_name import LevelsByName
from rlike.results.tables import PrintedFrame


class GroupTable(LevelsByName, PrintedFrame):
    """Its labels are the groups' own values, and their names find them too."""


class GroupCoefficients(Fields):
    """Each group's fixed and random effects, added up."""

    def _lines(self) -> list[str]:
        return [*super()._lines(), 'attr(,"class")', '[1] "coef.mer"']


class RandomEffects(Fields):
    """`postVar` has each factor's conditional covariances, as [effect, effect, group]."""

    postVar: dict[str, np.ndarray]

    def errors(self, factor: str) -> np.ndarray:
        """The conditional standard deviations, in the shape of a factor's table."""
        return np.asarray(np.sqrt(np.maximum(self.postVar[factor].diagonal(), 0)))

    def to_frame(self) -> pd.DataFrame:
        """One row for each effect of each group. Groups of several types are given by name."""
        parts, is_one_type = [], len({table.index.dtype for table in self.values()}) == 1
        for name, table in self.items():
            part = {"grpvar": name, "term": table.columns.repeat(len(table))}
            groups = table.index if is_one_type else pd.Index(names_of(table.index))
            part["grp"] = groups.take(np.tile(np.arange(len(table)), table.shape[1]))
            part["condval"] = table.to_numpy().T.ravel()
            if self.postVar:
                part["condsd"] = self.errors(name).T.ravel()
            parts.append(pd.DataFrame(part))
        frame = pd.concat(parts)
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))

    def _lines(self) -> list[str]:
        names = "".join(f"“{name}” " for name in self.postVar)
        return [*super()._lines(), *([f"with conditional variances for {names}"] if names else [])]
