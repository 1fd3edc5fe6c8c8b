"""`Surv` outside a formula: censored times to look at, or to name as a response."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.fits.by_row import by_row
from rlike.fits.fit import Fit
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.namespace import Captured
from rlike.language.formulas.syntax import Call, Name
from rlike.language.values.kinds import Matrix
from rlike.language.values.user_table import UserTable
from rlike.models.survival.risk.lifetimes import RIGHT_CENSORED, START_STOP
from rlike.printing import layout
from rlike.printing.numbers import format_numbers
from rlike.results import brief
from rlike.results.bare import BareMatrix, as_rows
from rlike.results.tables import Table
from rlike.settings import settings


class SurvivalTimes(Table):
    """A frame of times and their status. It prints as in R, with + after a censored time."""

    def _lines(self) -> list[str]:
        is_whole = tuple(self.columns) in (RIGHT_CENSORED, START_STOP)
        if not is_whole or not 0 < len(self) <= settings.max_print or brief.is_cut(len(self)):
            return super()._lines()
        *times, status = self.to_numpy(float).T
        marks = np.where(np.isnan(status), "?", np.where(status == 1, " ", "+"))
        cells = [time + mark for time, mark in zip(format_numbers(times[-1]), marks, strict=True)]
        if len(times) > 1:
            pairs = zip(format_numbers(times[0]), cells, strict=True)
            cells = [f"({start},{stop.rstrip()}]" for start, stop in pairs]
        return layout.indexed_vector([cell.rstrip() for cell in cells], right=False)


def Surv(
    time: Any, time2: Any = None, event: Any = None, type: str | None = None
) -> SurvivalTimes | BareMatrix:
    """Times with their status: `Surv(time, status)` or `Surv(start, stop, status)`.

    The status is 0 and 1, 1 and 2, or False and True, and the second of each is an event. It is
    usually written inside a formula, but a formula may also name the result as its response.

    >>> Surv([9, 13, 28], [1, 1, 0])
    [1]  9  13  28+
    """
    caller = Caller(Surv)
    given = {"time": time, "time2": time2, "event": event, "type": type}
    given = {key: one for key, one in given.items() if one is not None}
    nodes = {key: Name(caller.label(key, one)) for key, one in given.items()}
    if len(set(nodes.values())) < len(nodes):
        nodes = {key: Name(key) for key in given}
    index = next((one.index for one in given.values() if isinstance(one, pd.Series)), None)
    table = UserTable(None if index is None else pd.DataFrame(index=index))
    captured = Captured({nodes[key]: one for key, one in given.items()})
    call = Call("Surv", tuple(nodes.values()), tuple(nodes))
    found = Evaluator.on(table, {}, captured).by_label(call)
    assert isinstance(found, Matrix) and found.names
    return as_rows(found.columns.T, index, list(found.names), SurvivalTimes)  # type: ignore[no-any-return]


def response_of(fit: Fit) -> Any:
    frame = fit.source.in_memory("The response").frame
    found = frame.value(str(fit.terms.response))
    assert isinstance(found, Matrix) and found.names
    return by_row(frame, found.columns.T.copy(), list(found.names), SurvivalTimes)
