"""What the plots of single terms share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlike.errors import ArgumentError, listing
from rlike.fits.capabilities import WorkingFit
from rlike.formulas.terms import as_formula
from rlike.inference.predict import predict
from rlike.plots import canvas
from rlike.plots.fitted_rows import FittedRows
from rlike.plots.keywords import Style


class Share(NamedTuple):
    """A term's centred part of the linear predictor, and its error, on each row."""

    label: str
    values: np.ndarray
    errors: np.ndarray | None


def chosen_terms(fit: WorkingFit, terms: Any, function: str) -> list[str]:
    """The labels of all terms, or of those that a formula, names or numbers from 1 choose."""
    labels = list(fit.terms.term_labels)
    if isinstance(terms, str) and "~" in terms:
        formula = fit.terms.formula.updated(as_formula(terms))
        terms = replace(fit.recipe.request, formula=formula).terms(()).term_labels
    given = labels if terms is None else np.ravel(np.array(terms, dtype=object)).tolist()
    numbered: dict[Any, str] = dict(enumerate(labels, start=1)) | {one: one for one in labels}
    if not labels:
        raise ArgumentError(f"{function}() has nothing to draw, since the model has no terms.")
    if not given or any(not isinstance(one, int | str) or one not in numbered for one in given):
        raise ArgumentError(
            f"{function}() takes some of the terms {listing(labels)}, not {terms!r}."
        )
    return [numbered[one] for one in given]


def shares_of(rows: FittedRows, labels: Sequence[str], se: bool = False) -> list[Share]:
    found = predict(rows.fit, type="terms", terms=list(labels), se_fit=se)
    tables = [found["fit"], found["se.fit"]] if se else [found]
    used = rows.matrix.frame
    present = used.complete if used.pads and used.complete is not None else slice(None)
    values, *errors = (table.to_numpy()[present][rows.counted].T for table in tables)
    return list(map(Share, labels, values, errors[0] if se else [None] * len(labels)))


def term_panels(count: int, style: Style, layout: Any = None) -> list[Any]:
    if count > canvas.MOST_PANELS:
        raise ArgumentError(f"That would be {count:,} panels. Choose some with terms=.")
    if layout is not None and (
        min(layout) < 1 or not count <= np.prod(layout) <= 10 * canvas.MOST_PANELS
    ):
        raise ArgumentError(f"layout must have rows and columns for {count} panels.")
    return canvas.panels(count, style, layout)
