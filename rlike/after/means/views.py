"""Other views of means and contrasts: summaries, intervals, tests and plain tables."""

from typing import Any, cast

import numpy as np
import pandas as pd

from rlike.after.coefficients.wald import confint
from rlike.after.means.joint import joint_test
from rlike.after.means.linear_functions import UNCHANGED, Infer
from rlike.after.means.means_table import MeansList, MeansTable
from rlike.after.means.shown import Shown
from rlike.after.prediction.predict import predict
from rlike.dispatch import method
from rlike.errors import ArgumentError, listing
from rlike.fits.extract import vcov
from rlike.generics import summary, tidy
from rlike.results.tables import Table, UnnamedVector, labels
from rlike.stats.describe.data_frames import data_frame

_TIDY_NAMES = {"emmean": "estimate", "prediction": "estimate", "SE": "std.error"}
_TIDY_NAMES |= {"model term": "term", "df1": "num.df", "df2": "den.df"}
_TIDY_NAMES |= dict.fromkeys(("t.ratio", "z.ratio", "F.ratio"), "statistic")
_TIDY_NAMES |= dict.fromkeys(("lower.CL", "asymp.LCL"), "conf.low")
_TIDY_NAMES |= dict.fromkeys(("upper.CL", "asymp.UCL"), "conf.high")


@method(summary, MeansTable)
def _summary(
    object: MeansTable,
    *,
    by: Any = UNCHANGED,
    infer: Infer = None,
    level: float | None = None,
    adjust: str | None = None,
    cross_adjust: str | None = None,
    type: str | None = None,
    df: float | None = None,
    null: Any = None,
    side: Any = None,
    delta: float | None = None,
) -> MeansTable:
    view: dict[str, Any] = dict(
        infer=infer, level=level, adjust=adjust, cross_adjust=cross_adjust,
        type=type, df=df, null=null, side=side, delta=delta,
    )  # fmt: skip
    if by is UNCHANGED and all(one is None for one in view.values()):
        return object if object._has_labels() else summary(pd.DataFrame(object))
    return Shown.by(object, "summary").viewed(by=by, **view).table(is_summary=True)


@method(summary, MeansList)
def _summaries(object: MeansList, **options: Any) -> MeansList:
    return MeansList((name, summary(one, **options)) for name, one in object.items())


@method(confint, MeansTable)
def _confint(object: MeansTable, level: float = 0.95, **options: Any) -> MeansTable:
    if "infer" in options:
        raise ArgumentError("confint() gives intervals alone. For tests too, use summary().")
    is_asked_for = not options and object._functions and object._functions.view.level == level
    if is_asked_for and object._places() is None and bounds_of(object):  # It has been edited.
        return object
    Shown.by(object, "confint")
    return cast(MeansTable, summary(object, infer=[True, False], level=level, **options))


@method(confint, MeansList)
def _confints(object: MeansList, level: float = 0.95, **options: Any) -> MeansList:
    return MeansList((name, _confint(one, level, **options)) for name, one in object.items())


def bounds_of(table: MeansTable) -> list[str]:
    """The columns of a table's intervals, if it has both."""
    found = [name for name in table if _TIDY_NAMES.get(name) in ("conf.low", "conf.high")]
    return sorted(found, key=_TIDY_NAMES.__getitem__, reverse=True) if len(found) == 2 else []


def test(
    object: Any,
    null: Any = None,
    joint: bool = False,
    *,
    by: Any = UNCHANGED,
    adjust: str | None = None,
    cross_adjust: str | None = None,
    type: str | None = None,
    side: Any = None,
    delta: float | None = None,
    df: float | None = None,
) -> MeansTable:
    """Test means or contrasts against `null`, on the linear predictor's scale; or all at once.

    Each group of `by` is a family for `adjust`: "tukey", "sidak", "scheffe", "dunnettx", "mvt" or
    a method of `p_adjust`. `cross_adjust` adjusts across the groups too. `side` is "<" or ">" for
    one tail. `delta` is the margin of a test of equivalence, or with `side`, of noninferiority.
    `summary` and `confint` take these too, with `level`, and `infer=[intervals, tests]`.

    >>> e = emmeans(lm("weight ~ group", data=PlantGrowth), "~ group")
    >>> test(e, null=5, side=">")["p.value"].round(3)
    [1] 0.436 0.952 0.006
    """
    shown = Shown.by(object, "test")
    view: dict[str, Any] = dict(
        adjust=adjust, cross_adjust=cross_adjust, type=type, side=side, delta=delta
    )
    if not joint:
        return cast(
            MeansTable, summary(object, infer=[False, True], by=by, null=null, df=df, **view)
        )
    for name, value in view.items():
        if value is not None:
            raise ArgumentError(f"A joint test has no use for {name}.")
    return joint_test(shown.viewed(by=by, null=null, df=df).functions)


test.__test__ = False  # type: ignore[attr-defined]  # Or pytest would run it after `import *`.


@method(predict, MeansTable)
def _predict(table: MeansTable, type: str | None = None) -> UnnamedVector:
    if type is not None or table._layout.results[0] not in table:
        table = Shown.by(table, "predict").viewed(type=type).table()
    return UnnamedVector(table[table._layout.results[0]].to_numpy(copy=True), table.index.copy())


@method(vcov, MeansTable)
def _vcov(table: MeansTable) -> Table:
    functions = Shown.by(table, "vcov").functions
    basis, rows, names = functions.basis, functions.rows, labels(functions.row_labels())
    known = basis.estimable(rows)
    return Table(np.where(np.outer(known, known), basis.covariance(rows), np.nan), names, names)


@method(tidy, MeansTable)
def _tidy(
    table: MeansTable, conf_int: bool = False, conf_level: float | None = None, **options: Any
) -> pd.DataFrame:
    """As in R, means get tests in place of their intervals, unless `summary` chose the columns.

    A table that has been edited is taken as it stands.
    """
    legend = table._layout
    is_whole = table._places() is not None and set(table.columns) >= set(legend.results)
    wants_tests = is_whole and not legend.is_summary
    wants_bounds = conf_int and (is_whole or conf_level is not None or not bounds_of(table))
    if wants_tests or wants_bounds or options:
        Shown.by(table, "tidy")
        added = [name for name in table if name not in legend.as_made]
        options = {"infer": [conf_int, True], "level": conf_level} | options
        viewed = summary(table, **options)
        table = viewed.assign(**{name: table[name].array for name in added if name not in viewed})
    return _in_brooms_names(table)


def _in_brooms_names(table: MeansTable) -> pd.DataFrame:
    legend, functions = table._legend, table._functions
    names = _TIDY_NAMES | ({"p.value": "adj.p.value"} if legend and legend.adjusted else {})
    columns: dict[str, Any] = {
        name if names.get(name) in table else names.get(name, name): _without_levels(column)
        for name, column in table.items()
    }
    if legend and functions and functions.compared and table._has_labels():
        first = {name: columns.pop(name) for name in legend.by if name in columns}
        first["term"] = "*".join(functions.compared)
        if "contrast" in columns:
            first["contrast"] = columns.pop("contrast")
            if (places := table._places()) is not None:
                first["null.value"] = functions.null_values[places]
        columns = first | columns
    return data_frame(columns).set_axis(table.index)


def _without_levels(column: pd.Series) -> Any:
    """broom gives labels as text. Those that are numbers stay a factor, which equals 4 and "4"."""
    is_text = column.dtype == "category" and column.cat.categories.inferred_type == "string"
    return column.to_numpy(object) if is_text else column.array


@method(tidy, MeansList)
def _tidy_several(tables: MeansList, **options: Any) -> pd.DataFrame:
    raise ArgumentError(f"These are several tables: {listing(tables)}. Pick one by its name.")
