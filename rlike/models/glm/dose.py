"""Effective doses, as `dose.p` of the R package MASS gives them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlike.after.coefficients.wald import chosen_places
from rlike.errors import ArgumentError
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import numbers
from rlike.models.glm.model import GeneralisedModel
from rlike.printing.numbers import format_numbers
from rlike.results.tables import Table


def dose_p(obj: GeneralisedModel, cf: Sequence[int | str] = (1, 2), p: Any = 0.5) -> Table:
    """The doses at which the mean response is `p`, with standard errors by the delta method.

    `cf` gives the intercept and the slope, as names or as positions from 1. A dose is on the scale
    of the slope's column, such as log(dose), and any other column is taken to be 0.

    >>> dose_p(glm("am ~ wt", binomial, mtcars))
                 Dose        SE
    p = 0.5: 2.992162 0.1512225
    """
    if len(places := chosen_places(cf, obj.names, "cf")) != 2 or places[0] == places[1]:
        raise ArgumentError("cf must give two coefficients: the intercept, and the slope.")
    intercept, slope = obj.estimates_with_na()[places]
    if np.isnan(intercept + slope):
        obj.refuse_aliasing("dose_p")
    means = numbers(to_value(p, "p"), "p")
    with np.errstate(all="ignore"):
        doses = (obj.link.function(means) - intercept) / slope
    if not np.isfinite(doses).all() or (
        obj.family.family.endswith("binomial") and (np.abs(means - 0.5) >= 0.5).any()
    ):
        raise ArgumentError(f"p must be means that the fit can reach, such as 0.5, not {p}.")
    gradients = np.zeros((len(obj.names), len(doses)))
    gradients[places[0]], gradients[places[1]] = -1 / slope, -doses / slope
    errors = np.sqrt(obj.covariance.variances(gradients))
    labels = [f"p = {one}:" for one in format_numbers(means)]
    return Table(np.column_stack([doses, errors]), labels, ["Dose", "SE"])
