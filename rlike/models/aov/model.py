"""Linear models that present themselves as analyses of variance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.hypotheses.nested import anova
from rlike.dispatch import method
from rlike.generics import glance, summary, tidy
from rlike.models.aov.stratum import AovSummary, ResponseTables, Stratum, summarise_stratum
from rlike.models.lm.model import LinearModel
from rlike.models.lm.several import MultipleModel, given_names
from rlike.models.lm.summary import glance_fit


def as_stratum(fit: LinearModel | MultipleModel) -> Stratum:
    design, columns, dropped = fit.design, np.arange(fit.design.width), fit.census.dropped
    return Stratum(design, fit.solution, columns, fit.df_residual, given_names(design), dropped)


def _printed(fit: LinearModel | MultipleModel) -> list[str]:
    first, *rest = fit.call._lines()
    return ["Call:", f"   {first}", *rest, *as_stratum(fit)._lines()]


class AovModel(LinearModel):
    """The result of `aov`."""

    cluster_type = "HC0"  # As in sandwich, only lm() itself has HC1.

    shows_aliased = False
    _lines = _printed


class MultipleAov(MultipleModel):
    """The result of `aov` with several responses."""

    _lines = _printed


@method(summary, AovModel, MultipleAov)
def summary_aov(
    object: LinearModel | MultipleModel,
    intercept: bool = False,
    split: Mapping[str, Any] | None = None,
    expand_split: bool = True,
) -> AovSummary | ResponseTables:
    """The table of `aov`, even for a fit from `lm` or `manova`: one for each response.

    `split` cuts terms into their contrasts, counted from 1, as in `dict(dose=dict(linear=1))`.
    With `expand_split`, it cuts the interactions of those terms too.

    >>> summary_aov(lm("dist ~ speed", data=cars))["Sum Sq"]
    [1] 21185.46 11353.52
    """
    return summarise_stratum(as_stratum(object), intercept, split, expand_split)


@method(tidy, AovModel)
def _tidy(model: AovModel) -> pd.DataFrame:
    return tidy(anova(model))


@method(glance, AovModel)
def _glance(model: AovModel) -> pd.DataFrame:
    return glance_fit(model)[["logLik", "AIC", "BIC", "deviance", "nobs", "r.squared"]]
