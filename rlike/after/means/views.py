"""Other views of means and contrasts: summaries, intervals, tests and plain tables."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.wald import confint
from rlike.after.means.joint import joint_test
from rlike.after.means.linear_functions import UNCHANGED, Infer
from rlike.after.means.means_table import MeansList, MeansTable, functions_of
from rlike.after.means.tabulation import Inference, tabulate
from rlike.after.prediction.predict import predict
from rlike.dispatch import method
from rlike.errors import ArgumentError
from rlike.fits.extract import vcov
from rlike.generics import summary, tidy
from rlike.results.tables import Table, UnnamedVector, labels
from rlike.stats.describe.data_frames import data_frame

_TIDY_NAMES = {"emmean": "estimate", "prediction": "estimate", "SE": "std.error"}
_TIDY_NAMES |= {"model term": "term", "df1": "num.df", "df2": "den.df"}
_TIDY_NAMES |= dict.fromkeys(("t.ratio", "z.ratio", "F.ratio"), "statistic")
_TIDY_NAMES |= dict.fromkeys(("lower.CL", "asymp.LCL"), "conf.low")
_TIDY_NAMES |= dict.fromkeys(("upper.CL", "asymp.UCL"), "conf.high")


@method(summary, MeansTable, MeansList)
def _summary(
    object: MeansTable | MeansList,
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
) -> Any:
    view = dict(
        infer=infer, level=level, adjust=adjust, cross_adjust=cross_adjust,
        type=type, df=df, null=null, side=side, delta=delta,
    )  # fmt: skip
    if isinstance(object, MeansList):
        return MeansList((name, _summary(one, by=by, **view)) for name, one in object.items())
    if by is UNCHANGED and all(one is None for one in view.values()):
        if not object._has_labels():
            return summary(pd.DataFrame(object))
        if object._functions is None:
            return object
    return tabulate(functions_of(object, "summary").viewed(by=by, **view), is_summary=True)


@method(confint, MeansTable, MeansList)
def _confint(object: MeansTable | MeansList, level: float = 0.95, **options: Any) -> Any:
    if "infer" in options:
        raise ArgumentError("confint() gives intervals alone. For tests too, use summary().")
    return summary(object, infer=[True, False], level=level, **options)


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
) -> Any:
    """Test means or contrasts against `null`, on the linear predictor's scale; or all at once.

    Each group of `by` is a family for `adjust`: "tukey", "sidak", "scheffe", "dunnettx", "mvt" or
    a method of `p_adjust`. `cross_adjust` adjusts across the groups too. `side` is "<" or ">" for
    one tail. `delta` is the margin of a test of equivalence, or with `side`, of noninferiority.
    `summary` and `confint` take these too, with `level`, and `infer=[intervals, tests]`.

    >>> e = emmeans(lm("weight ~ group", data=PlantGrowth), "~ group")
    >>> test(e, null=5, side=">")["p.value"].round(3)
    [1] 0.436 0.952 0.006
    """
    functions = functions_of(object, "test")
    view = dict(adjust=adjust, cross_adjust=cross_adjust, type=type, side=side, delta=delta)
    if not joint:
        return _summary(object, infer=[False, True], by=by, null=null, df=df, **view)
    for name, value in view.items():
        if value is not None:
            raise ArgumentError(f"A joint test has no use for {name}.")
    return joint_test(functions.viewed(by=by, null=null, df=df))


test.__test__ = False  # type: ignore[attr-defined]  # Or pytest would run it after `import *`.


@method(predict, MeansTable)
def _predict(table: MeansTable, type: str | None = None) -> UnnamedVector:
    functions = functions_of(table, "predict").viewed(type=type, infer=False)
    return UnnamedVector(next(iter(Inference(functions).columns().values())), table.index.copy())


@method(vcov, MeansTable)
def _vcov(table: MeansTable) -> Table:
    functions = functions_of(table, "vcov")
    basis, rows, names = functions.basis, functions.rows, labels(functions.row_labels())
    known = basis.estimable(rows)
    return Table(np.where(np.outer(known, known), basis.covariance(rows), np.nan), names, names)


@method(tidy, MeansTable)
def _tidy(
    table: MeansTable, conf_int: bool = False, conf_level: float | None = None, **options: Any
) -> pd.DataFrame:
    is_summary = table._legend is None or table._legend.is_summary or not table._has_labels()
    if conf_int or options or not is_summary:
        options = {"infer": [conf_int, True], "level": conf_level} | options
        table = summary(table, **options)
    legend, functions = table._legend, table._functions
    names = _TIDY_NAMES | ({"p.value": "adj.p.value"} if legend and legend.adjusted else {})
    columns: dict[str, Any] = {
        name if names.get(name) in table else names.get(name, name): (
            column.astype(object) if column.dtype == "category" else column
        ).to_numpy()
        for name, column in table.items()
    }
    if not (legend and functions and functions.compared and table._has_labels()):
        return data_frame(columns)
    first = {name: columns.pop(name) for name in legend.by if name in columns}
    first["term"] = "*".join(functions.compared)
    if "contrast" in columns:
        null = Inference(functions_of(table, "tidy")).nulls
        first |= {"contrast": columns.pop("contrast"), "null.value": null}
    return data_frame(first | columns)
