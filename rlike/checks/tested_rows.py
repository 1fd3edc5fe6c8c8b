"""The rows that a check of least-squares residuals looks at."""

from typing import Any

from rlike.data.user_table import UserTable
from rlike.dispatch import inapplicable
from rlike.errors import ArgumentError
from rlike.formulas.caller import Caller
from rlike.formulas.terms import as_formula
from rlike.htests.observations import is_formula
from rlike.inference.working_rows import WorkingRows
from rlike.models.lm.fit import lm


def tested_rows(model: Any, data: Any, caller: Caller, function: str) -> tuple[WorkingRows, str]:
    """The rows of a fit, or of a formula that is fitted now, and the name to print for it."""
    if is_formula(model):
        name, model = " ".join(str(as_formula(model)).split()), lm(model, data, env=caller.scope)
    else:
        name = caller.label("formula", model)
        UserTable(data)  # R's users pass the fit's data again; anything else is a mistake.
    return least_squares_rows(model, function), name


def least_squares_rows(model: Any, function: str) -> WorkingRows:
    if not getattr(model, "is_least_squares", False):
        raise inapplicable(function, model)
    rows = WorkingRows(model, function)
    if not (rows.fit.deviance and rows.residuals.any()):
        raise ArgumentError(f"{function}() needs residuals, but the fit is exact.")
    return rows
