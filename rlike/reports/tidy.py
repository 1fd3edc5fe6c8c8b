"""Results as plain DataFrames, under the column names of the R package broom."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlike.data.columns import Columns
from rlike.describe.frames import as_data_frame, data_frame
from rlike.describe.inputs import in_order_of
from rlike.errors import ArgumentError, DataError, check_level
from rlike.formulas.syntax import names_in
from rlike.inference.influence import Influence
from rlike.inference.likelihood import AIC, BIC, logLik
from rlike.inference.robust import CoefficientTests, coeftest
from rlike.inference.tukey import TukeyIntervals
from rlike.models.anova import anova
from rlike.models.aov import AovModel
from rlike.models.distributions import f_upper, t_quantile
from rlike.models.fit import LinearModel, MultipleModel, frame_as_pandas, require_single
from rlike.models.predict import predict
from rlike.models.summary import LinearSummary, response_labels, summarise
from rlike.results.cells import row_names
from rlike.results.hypothesis import HypothesisTest
from rlike.results.tables import AnovaTable

_ANOVA_NAMES = {
    "Df": "df",
    "Sum Sq": "sumsq",
    "Mean Sq": "meansq",
    "Sum of Sq": "sumsq",
    "RSS": "rss",
}
_ANOVA_NAMES |= {
    "F value": "statistic",
    "F": "statistic",
    "approx F": "statistic",
    "Res.Df": "df.residual",
}
_ANOVA_NAMES |= {"Pr(>F)": "p.value", "Pr(>Chi)": "p.value", "num Df": "num.df", "den Df": "den.df"}


def tidy(
    x: Any, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """One row for each coefficient, term or comparison, or one row for a test.

    >>> tidy(lm("dist ~ speed", data=cars)).columns.tolist()
    ['term', 'estimate', 'std.error', 'statistic', 'p.value']
    """
    check_level("conf_level", conf_level)
    match x:
        case AovModel():
            return tidy(anova(x))
        case LinearModel():
            return tidy(coeftest(x), conf_int, conf_level, exponentiate)
        case LinearSummary():
            return _renumbered(
                tidy(coeftest(x.fit), conf_int, conf_level).dropna(subset="estimate")
            )
        case MultipleModel():
            pairs = zip(response_labels(x), x.fits, strict=True)
            tables = [
                data_frame({"response": name}, tidy(fit, conf_int, conf_level))
                for name, fit in pairs
            ]
            return _renumbered(pd.concat(tables))
        case CoefficientTests():
            return _tidy_coefficients(x, conf_level if conf_int else None, exponentiate)
        case AnovaTable():
            models = [
                " ".join(line.split(": ", 1)[1].split())
                for line in x.heading
                if line.startswith("Model ")
            ]
            terms = [models[place - 1] for place in x.index] if models else list(x.index)
            return data_frame(
                {"term": terms}, {_ANOVA_NAMES.get(name, name): x[name].to_numpy() for name in x}
            )
        case TukeyIntervals():
            names = ["estimate", "conf.low", "conf.high", "adj.p.value"]
            tables = [
                data_frame(
                    {"term": term, "contrast": one.index, "null.value": 0.0},
                    dict(zip(names, one.to_numpy().T, strict=True)),
                )
                for term, one in x.items()
            ]
            return _renumbered(pd.concat(tables))
        case HypothesisTest():
            return _tidy_test(x)
    raise ArgumentError(f"tidy() takes a fit, an ANOVA table or a test, not a {type(x).__name__}.")


def _renumbered(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _tidy_coefficients(
    tests: CoefficientTests, level: float | None, exponentiate: bool
) -> pd.DataFrame:
    columns = dict(
        zip(("estimate", "std.error", "statistic", "p.value"), tests.to_numpy().T, strict=True)
    )
    if level:
        margin = t_quantile((1 + level) / 2, tests.df) * columns["std.error"]
        columns |= {
            "conf.low": columns["estimate"] - margin,
            "conf.high": columns["estimate"] + margin,
        }
    for name in columns.keys() & {"estimate", "conf.low", "conf.high"} if exponentiate else ():
        columns[name] = np.exp(columns[name])
    return data_frame({"term": tests.index}, columns)


def _tidy_test(test: HypothesisTest) -> pd.DataFrame:
    row: dict[str, Any] = {}
    if test.estimate is not None:
        first, *second = test.estimate.tolist()
        row = (
            {"estimate": first - second[0], "estimate1": first, "estimate2": second[0]}
            if second
            else {"estimate": first}
        )
    row |= {"statistic": test.statistic.item(), "p.value": float(test.p_value)}  # type: ignore[union-attr]
    if test.parameter is not None:
        row["parameter"] = test.parameter.item()
    if test.conf_int is not None:
        row["conf.low"], row["conf.high"] = test.conf_int.tolist()
    row["method"] = test.method.strip()
    return data_frame(row | ({"alternative": test.alternative} if test.alternative else {}))


def glance(x: Any) -> pd.DataFrame:
    """One row that describes a whole fit, a comparison of fits, or a test.

    >>> glance(lm("dist ~ speed", data=cars))["nobs"].item()
    50
    """
    if isinstance(x, HypothesisTest):
        return tidy(x)
    if isinstance(x, AnovaTable):
        table = tidy(x)
        is_comparison = "df.residual" in table
        last = table.iloc[table["df.residual"].argmin()] if is_comparison else table.iloc[-1]
        if not is_comparison and last["term"] != "Residuals":
            raise ArgumentError("This table has no residuals to describe. Use tidy().")
        names = ("rss", "df.residual") if is_comparison else ("sumsq", "df")
        return data_frame({"deviance": last.get(names[0]), "df.residual": last[names[1]]})
    fit = require_single(x.fit if isinstance(x, LinearSummary) else x, "glance")
    summary, size = summarise(fit), fit.sample.census.observations
    likelihood = {"logLik": logLik(fit), "AIC": AIC(fit), "BIC": BIC(fit), "deviance": fit.rss}
    if isinstance(x, AovModel):
        return data_frame(likelihood, {"nobs": size, "r.squared": summary.r_squared})
    statistic, df, _ = [np.nan] * 3 if summary.fstatistic is None else summary.fstatistic.tolist()
    return data_frame(
        {
            "r.squared": summary.r_squared,
            "adj.r.squared": summary.adj_r_squared,
            "sigma": summary.sigma,
        },
        {"statistic": statistic, "p.value": f_upper(statistic, df, fit.df_residual), "df": df},
        {} if isinstance(x, LinearSummary) else likelihood,
        {"df.residual": fit.df_residual, "nobs": size},
    )


def augment(
    x: LinearModel,
    data: Any = None,
    newdata: Any = None,
    *,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
) -> pd.DataFrame:
    """The model frame, or the fitted `data`, with fitted values, residuals and influence added.

    With `newdata`, it adds predictions. The rows keep their labels.

    >>> augment(lm("dist ~ speed", data=cars)).columns.tolist()
    ['dist', 'speed', '.fitted', '.resid', '.hat', '.sigma', '.cooksd', '.std.resid']
    """
    fit = require_single(x, "augment")
    rows = Influence(fit, "augment") if newdata is None else None
    base = as_data_frame(newdata) if rows is None else _fitted_rows(rows, data)
    result = predict(fit, newdata, se_fit=se_fit, interval=interval, level=conf_level)
    predictions = np.asarray(result.fit if se_fit else result).reshape(len(base), -1).T
    columns = dict(zip((".fitted", ".lower", ".upper"), predictions, strict=False))
    if se_fit:
        columns[".se.fit"] = result.se_fit.to_numpy()
    if rows is not None:
        padded = rows.frame.padded
        columns |= {".resid": fit.residuals.to_numpy(), ".hat": padded(rows.hat, 0)[0]}
        columns[".sigma"] = padded(rows.sigma, fit.variance**0.5)[0]
        columns |= {".cooksd": padded(rows.cooks)[0], ".std.resid": padded(rows.standardised)[0]}
    elif set(
        names_in(fit.terms.variables[str(fit.terms.response)])
    ) & fit.sample.recipe.columns() <= set(map(str, base)):
        columns[".resid"] = (
            fit.sample.recipe.response(Columns(newdata, "newdata")) - columns[".fitted"]
        )
    if not isinstance(base.index, pd.RangeIndex) or base.index.step != 1:
        base.insert(0, ".rownames", row_names(base.index))
    return base.assign(**columns)


def _fitted_rows(rows: Influence, data: Any) -> pd.DataFrame:
    """The rows that results by row are given for."""
    frame = rows.frame
    if data is None:
        shown = replace(frame, complete=None) if frame.pads else frame
        return frame_as_pandas(shown)
    table = as_data_frame(data)
    positions = frame.selected if frame.pads else frame.rows
    if len(table) == len(frame.index):
        table = in_order_of(pd.Series(index=frame.index), table)
        return table if positions is None else table.iloc[positions].copy()
    if positions is None or len(table) != len(positions):
        raise DataError(
            f"data has {len(table)} rows, but the fitted data had {len(frame.index)}. Use newdata=."
        )
    return table
