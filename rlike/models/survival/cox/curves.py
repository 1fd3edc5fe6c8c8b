"""Survival curves and the baseline hazard of a Cox model."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.dispatch import require
from rlike.errors import ArgumentError, DataError
from rlike.fits.specification import ModelCall
from rlike.language.formulas.syntax import Call, names_in
from rlike.language.values.convert import is_dask, to_pandas
from rlike.language.values.kinds import take
from rlike.language.values.user_table import UserTable
from rlike.models.survival.cox.baseline import Baseline, aliasing_to_check, covariates
from rlike.models.survival.cox.model import CoxModel
from rlike.models.survival.curves.curves import SurvivalCurves
from rlike.models.survival.curves.steps import Steps
from rlike.models.survival.tables import frame_of
from rlike.numerics.limits import check_cells
from rlike.results.cells import row_names
from rlike.results.tables import PrintedFrame


def predicted_curves(
    fit: CoxModel,
    newdata: Any,
    call: ModelCall,
    intervals: tuple[str, float, bool],
    start_time: float | None = None,
    *,
    at_zero: bool = False,
) -> SurvivalCurves:
    """A curve for each row of newdata: in its own stratum if it has one, and otherwise in each."""
    if fit.specification.kind.name == "clogit":
        raise ArgumentError("Matched sets have no survival curves: their times are made up.")
    strata, table, slots = fit.layout.strata, fit.life_table, fit.layout.slots
    groups = strata.levels() if strata.names else None
    if start_time is not None:
        table = table.starting_at(start_time, groups or [])
    leaving, (censored, events, _) = table.counts[0] + table.counts[1], table.weights
    blank = np.zeros((4, 0, len(leaving)))
    steps = Steps(table.strata, table.times, table.at_risk, events, censored, *blank)
    steps, of_group = steps.take(leaving.nonzero()[0]), np.arange(len(strata))
    if newdata is None:
        if crossed := set(strata.names) & set(fit.terms.predictors):
            raise ArgumentError(f"With {min(crossed)} in an interaction, give newdata that has it.")
        names, shown, own = [""], None, None
        values = np.append(fit.reference * (not at_zero), fit.layout.means.overall[-1])[:, None]
    else:
        names, shown, own, values = _new_rows(fit, newdata)
    columns = names if len(names) > 1 else None
    if own is not None:
        steps, of_group, groups, columns = steps.of_groups(own), own, names, None
    check_cells(len(steps.time), 4 * len(columns or [""]), "The table of these curves")
    entries = of_group[steps.group]
    leave, baseline = slots.at(entries, steps.time), Baseline.of(fit)
    enter = None
    if start_time is not None:
        before = np.nextafter(start_time - slots.tolerance, -np.inf)
        enter = slots.at(entries, np.full(len(entries), before))
    each = values.T[:, :, None] if own is None else [values[:, steps.group]]
    cumhaz, errors = np.array([baseline.between(one, enter, leave) for one in each]).swapaxes(0, 1)
    counts = steps.group, steps.time, steps.n_risk, steps.n_event, steps.n_censor
    return SurvivalCurves(
        call,
        Steps(*counts, np.exp(-cumhaz), errors, cumhaz, errors),
        *intervals,
        groups,
        columns,
        np.add.reduceat(leaving, table.runs.starts)[of_group],
        table,
        of_group,
        t0=min(0.0, steps.time.min()) if start_time is None else start_time,
        newdata=shown,
    )


def _new_rows(
    fit: CoxModel, newdata: Any
) -> tuple[list[str], pd.DataFrame, np.ndarray | None, np.ndarray]:
    """The new rows' names, the columns that the model reads, any strata, and the covariates."""
    if is_dask(newdata):
        raise ArgumentError("Each row of newdata gets a curve, so it must be in memory.")
    table, strata = UserTable(newdata, "newdata"), fit.layout.strata
    needed = {name for label in strata.names for name in names_in(fit.terms.variables[label])}
    has_strata = bool(strata.names) and needed & fit.recipe.columns() <= set(table.names)
    matrix = fit.recipe.matrix(table, strata.names if has_strata else ())
    if not len(frame := matrix.frame):
        raise DataError("newdata has no row that is complete in the model's variables.")
    used = [name for name in table.names if name in fit.recipe.columns()]
    shown = pd.DataFrame(
        {name: to_pandas(take(table[name], frame.rows)) for name in used}, range(len(frame))
    )
    names = row_names(frame.labels if frame.has_labels else frame.labels + 1)
    own = strata.of_rows(frame) if has_strata else None
    return names, shown, own, covariates(matrix, aliasing_to_check(fit))


def basehaz(fit: CoxModel, newdata: Any = None, centered: bool = True) -> pd.DataFrame:
    """The cumulative hazard of a Cox model, at the fit's `means` or for the rows of `newdata`.

    With `centered=False` it is for a row whose columns are all zero.

    >>> basehaz(coxph("Surv(time, status) ~ age", data=lung)).head(2)
           hazard time
    1 0.004324769    5
    2 0.017429543   11
    """
    fit = require(fit, CoxModel, "basehaz")
    if newdata is not None and not centered:
        raise ArgumentError("centered= does not apply with newdata=, which says where to be.")
    call, no_intervals = ModelCall(Call("basehaz", (), ())), ("none", 0.95, False)
    curves = predicted_curves(fit, newdata, call, no_intervals, at_zero=not centered)
    names = [f"hazard.{name}" for name in curves.columns] if curves.columns else ["hazard"]
    columns: dict[str, Any] = dict(zip(names, curves.steps.cumhaz, strict=True))
    columns["time"] = curves.steps.time
    if curves.groups:
        columns["strata"] = curves.group_column(curves.steps.group)
    return PrintedFrame(frame_of(columns))
