"""`refit`: the same mixed model for another response, as in a parametric bootstrap."""

import copy
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from rlike.dispatch import require
from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.request import passed_as_array
from rlike.errors import DataError
from rlike.language.formulas.terms import Formula
from rlike.language.values.convert import to_pandas, to_value
from rlike.language.values.kinds import Matrix
from rlike.language.values.row_labels import has_labels, matched_to
from rlike.models.mixed.common.model import MixedModel

_Fit = TypeVar("_Fit", bound=MixedModel)


def refit(object: _Fit, newresp: Any = None) -> _Fit:
    """Fit again with a new response, such as one simulation, on the rows of the fit.

    After `cbind(successes, failures)`, it has two columns.

    >>> fit = lmer("Reaction ~ Days + (1 | Subject)", data=sleepstudy)
    >>> fixef(refit(fit, sleepstudy["Reaction"] / 1000)).round(4)
    (Intercept)        Days
         0.2514      0.0105
    """
    require(object, MixedModel, "refit")
    specification, source = object.specification, object.source
    if newresp is not None:
        name, frame = passed_as_array("newresp"), source.in_memory("refit()").frame
        captured = source.recipe.captured.copy()
        captured.objects[name] = _on_all_rows(newresp, frame)
        source = copy.copy(source)
        source.recipe = replace(source.recipe, captured=captured)
        request = replace(specification.request, formula=Formula(name, object.terms.formula.right))
        specification = replace(specification, request=request)
    return specification.fit_again(source, {})  # type: ignore[no-any-return]


def _on_all_rows(given: Any, frame: ModelFrame) -> Any:
    """A response for every row of the data, with NA on those that the fit does not use."""
    if has_labels(given) and frame.has_labels:
        given = matched_to(given, frame.labels, "newresp")
    if isinstance(given, pd.DataFrame):
        given = given.iloc[:, 0] if given.shape[1] == 1 else given.to_numpy()
    value, old = to_value(given, "newresp"), frame.variables[str(frame.terms.response)]
    width, wanted = (len(one.columns) if isinstance(one, Matrix) else 1 for one in (value, old))
    is_padded = frame.complete is not None and len(value) == len(frame.complete)
    if width != wanted or not (is_padded or len(value) == len(frame)):
        raise DataError(
            f"newresp has {len(value)} rows and {width} columns, but the fit's response has "
            f"{len(frame)} and {wanted}."
        )
    table = pd.DataFrame(value.columns.T if isinstance(value, Matrix) else {0: to_pandas(value)})
    table = table[frame.complete] if is_padded else table
    if frame.rows is not None:
        if len(np.unique(frame.rows)) < len(frame):
            raise DataError("refit() needs a fit whose subset takes no row twice.")
        table = table.set_axis(frame.rows).reindex(range(len(frame.index)))
    return table[0].array.copy() if width == 1 else table.to_numpy(copy=True)
