"""Predictions from a mixed model, with all, some or none of its random effects."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.prediction.predict import predict
from rlike.after.prediction.predictor import blank_inestimable
from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.rows.opening import is_lazy, map_table
from rlike.errors import ArgumentError, choose, listing
from rlike.fits.by_row import by_row
from rlike.fits.covariance import Covariance
from rlike.fits.families.links import Link
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.terms import Formula, as_formula, expand
from rlike.language.values.user_table import UserTable
from rlike.models.mixed.common.bars import Bar, bars_of
from rlike.models.mixed.common.conditional import ConditionalMean
from rlike.models.mixed.common.model import MixedModel
from rlike.results.base import Fields

ALL = "all"
ReForm = Any  # "all", NA for no random effects, or a formula of some of the fit's random terms.


def conditioned_on(fit: MixedModel, re_form: ReForm) -> ConditionalMean:
    mean = fit.conditional_mean
    if re_form is None:
        raise ArgumentError(
            "re_form=None could be R's NULL or R's NA, which are opposites. For no random "
            'effects, pass re_form=np.nan or "~0". For all of them, pass re_form="all".'
        )
    is_none = re_form is pd.NA or (isinstance(re_form, float) and math.isnan(re_form))
    if not (is_none or isinstance(re_form, str | Formula)):
        raise ArgumentError(
            f're_form takes np.nan, "all" or a formula such as "~ (1 | g)", not {re_form!r}.'
        )
    if not is_none and re_form == ALL:
        return mean
    fitted = {_key(term.bar): term for term in mean.effects}
    wanted = [] if is_none or re_form == "NA" else bars_of(expand(as_formula(re_form)))
    if unknown := [deparse(bar.node) for bar in wanted if _key(bar) not in fitted]:
        known = [deparse(term.bar.node) for term in mean.effects]
        raise ArgumentError(f"re_form has {listing(unknown)}, but the fit has {listing(known)}.")
    terms = [fitted[_key(bar)] for bar in wanted]
    return replace(mean, effects={term: mean.effects[term] for term in terms})


def _key(bar: Bar) -> tuple[Any, ...]:
    return bar.terms.intercept, frozenset(map(frozenset, bar.terms.terms)), frozenset(bar.variables)


@method(predict, MixedModel)
def _predict(
    fit: MixedModel,
    newdata: Any = None,
    re_form: ReForm = ALL,
    allow_new_levels: bool = False,
    se_fit: bool = False,
    type: str = "link",
) -> Any:
    link = fit.link if choose("type", type, ("link", "response")) == "response" else None
    mean = replace(conditioned_on(fit, re_form), allows_new_levels=allow_new_levels)
    if se_fit and (mean.effects or (fit.source.is_lazy if newdata is None else is_lazy(newdata))):
        raise ArgumentError("With a mixed model, se_fit needs re_form=np.nan and data in memory.")
    predicted = partial(_predicted, mean, fit.covariance, fit.mean_weight, link, se_fit)
    if newdata is None:
        return fit.source.map_rows(predicted)
    recipe = fit.recipe
    slopes = [label for term in mean.effects for label in term.design.terms.predictors]
    # An NA in a grouping variable counts as a new group.
    groups = [label for term in mean.effects for label in term.bar.variables]

    def of_table(table: Any) -> Any:
        return predicted(recipe.matrix(UserTable(table, "newdata"), slopes, with_gaps=groups))

    return map_table(of_table, newdata, recipe.columns())


def _predicted(
    mean: ConditionalMean,
    covariance: Covariance,
    mean_weight: float,
    link: Link | None,  # Given if the predictions are wanted on the scale of the response.
    se_fit: bool,
    matrix: DesignMatrix,
) -> Any:
    results = {"fit": mean(matrix)}
    if se_fit:
        slopes = np.abs(link.slope(results["fit"])) if link else 1
        results["se.fit"] = np.sqrt(matrix.by_row(covariance.variances)) * slopes
    if link:
        results["fit"] = link.inverse(results["fit"])
    if covariance.aliasing.aliased.size:
        blank_inestimable(covariance.aliasing, mean_weight, matrix, *results.values())
    labelled = {name: by_row(matrix.frame, values) for name, values in results.items()}
    return Fields(labelled) if len(labelled) > 1 else labelled["fit"]
