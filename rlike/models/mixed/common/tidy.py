"""A mixed model as plain DataFrames, under the column names of the R package broom.mixed."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rlike.after.coefficients.wald import wald_interval
from rlike.after.reports.model_report import ModelReport, model_report
from rlike.after.selection.likelihood import AIC, BIC, logLik
from rlike.dispatch import method
from rlike.errors import check_level, choose
from rlike.fits.extract import deviance
from rlike.fits.families.extract import family
from rlike.generics import glance, summary, tidy
from rlike.models.mixed.common.effects import ranef
from rlike.models.mixed.common.model import MixedModel
from rlike.models.mixed.common.summary import MixedSummary
from rlike.stats.describe.data_frames import data_frame, stacked

_COLUMNS = ["effect", "group", "level", "term", "estimate", "std.error", "statistic", "df"]
_COLUMNS += ["p.value", "conf.low", "conf.high"]
_BROOM_NAMES = {"Estimate": "estimate", "Std. Error": "std.error", "df": "df"}
_BROOM_NAMES |= {"t value": "statistic", "Pr(>|t|)": "p.value"}
_BROOM_NAMES |= {"z value": "statistic", "Pr(>|z|)": "p.value"}


@method(tidy, MixedModel, MixedSummary)
def _tidy(
    x: MixedModel | MixedSummary,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    effects: Sequence[str] = ("fixed", "ran_pars"),
) -> pd.DataFrame:
    check_level("conf_level", conf_level)
    result, parts = x if isinstance(x, MixedSummary) else summary(x), []
    makers = {"fixed": _fixed, "ran_pars": _variances, "ran_vals": _modes}
    wanted = [choose("effects", one, makers) for one in effects or [""]]
    for name in (name for name in makers if name in wanted):
        part = makers[name](result).assign(effect=name)
        if conf_int and "std.error" in part:
            df = part["df"].to_numpy() if "df" in part else math.inf
            numbers = part["estimate"].to_numpy(), part["std.error"].to_numpy()
            part["conf.low"], part["conf.high"] = wald_interval(*numbers, df, conf_level)
        parts.append(_exponentiated(part) if exponentiate and name == "fixed" else part)
    table = stacked(parts)
    return table[[name for name in _COLUMNS if name in table]]


def _exponentiated(table: pd.DataFrame) -> pd.DataFrame:
    """As in broom.mixed, the standard errors go to the new scale too, by the delta method."""
    with np.errstate(over="ignore"):
        for name in table.columns.intersection(["estimate", "conf.low", "conf.high"]):
            table[name] = np.exp(table[name])
    table["std.error"] *= table["estimate"]
    return table


def _fixed(result: MixedSummary) -> pd.DataFrame:
    columns = {_BROOM_NAMES[name]: column for name, column in result._columns.items()}
    return pd.DataFrame({"term": result.fit.kept_names(), **columns})


def _variances(result: MixedSummary) -> pd.DataFrame:
    rows = []
    for term in result.fit.variances:
        for a, b in zip(*np.triu_indices(len(term.effects)), strict=True):
            if a == b:
                rows.append((term.group, f"sd__{term.effects[a]}", term.deviations[a]))
            else:
                name = f"cor__{term.effects[a]}.{term.effects[b]}"
                rows.append((term.group, name, term.correlation[a, b]))
    if result.fit.has_sigma:
        rows.append(("Residual", "sd__Observation", float(result.sigma)))
    return pd.DataFrame(rows, columns=["group", "term", "estimate"])


def _modes(result: MixedSummary) -> pd.DataFrame:
    names = ["group", "term", "level", "estimate", "std.error"]
    return ranef(result.fit).to_frame().set_axis(names, axis=1)


@method(model_report, MixedModel)
def _report(fit: MixedModel) -> ModelReport:
    name, own = fit.specification.kind.name, family(fit).family
    groups = {f"Groups: {group}": count for group, count in fit.random.counts.items()}
    return ModelReport(f"{name} ({own})" if name == "glmer" else name, groups)


@method(glance, MixedModel)
def _glance(fit: MixedModel) -> pd.DataFrame:
    asked = {"REML": True} if fit.is_restricted else {}
    return data_frame(
        {"nobs": fit.nobs, "sigma": math.sqrt(fit.dispersion)},
        {"logLik": logLik(fit), "AIC": AIC(fit), "BIC": BIC(fit)},
        {"REMLcrit" if fit.is_restricted else "deviance": deviance(fit, **asked)},
        {"df.residual": fit.df_residual},
    )
