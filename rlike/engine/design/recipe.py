"""How a fit makes X for new data."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rlike.engine.design.design import Design
from rlike.engine.design.frame import OFFSET, evaluated, with_complete_rows
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.request import Request
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.memory import Memory
from rlike.language.evaluation.namespace import Captured, NewData
from rlike.language.formulas.syntax import Name, Node
from rlike.language.values.kinds import Value, numbers
from rlike.language.values.user_table import UserTable


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that it takes to make X from new data. It holds no rows."""

    request: Request
    design: Design
    captured: Captured
    memory: Memory
    per_row: dict[Node, str]

    def columns(self) -> set[str]:
        return {node.name for node in self.per_row if isinstance(node, Name)}

    def matrix(
        self, newdata: UserTable, further: Iterable[str] = (), with_gaps: Iterable[str] = ()
    ) -> DesignMatrix:
        """X for new data.

        Its frame also has the variables in `further`, and those in `with_gaps`, whose missing
        values drop no row.
        """
        terms = self.design.terms
        labels = *terms.predictors, *terms.offsets, *further
        needed = {label: terms.variables[label] for label in labels}
        if "offset" in self.request.extras:
            needed[OFFSET] = self.request.extras["offset"]
        optional = {label: terms.variables[label] for label in with_gaps}
        variables, index = self.evaluated(needed | optional, newdata)
        to_check, has_labels = {one: variables[one] for one in needed}, newdata.index is not None
        frame = with_complete_rows(terms, variables, index, None, to_check, has_labels=has_labels)
        return DesignMatrix(self.design, frame)

    def response(self, newdata: UserTable) -> np.ndarray:
        label = str(self.design.terms.response)
        return numbers(
            self.evaluated({label: self.design.terms.variables[label]}, newdata)[0][label], label
        )

    def evaluated(
        self, nodes: dict[str, Node], newdata: UserTable
    ) -> tuple[dict[str, Value], pd.Index]:
        namespace = NewData(newdata, self.captured, self.per_row)
        return evaluated(
            nodes, Evaluator(namespace, Memory(dict(self.memory.facts)), newdata.length)
        )
