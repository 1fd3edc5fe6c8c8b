"""Type II and type III tests of terms, as in the R package car."""

from typing import Any

import numpy as np

from rlike.design.design import INTERCEPT
from rlike.dispatch import generic
from rlike.errors import choose
from rlike.fits.capabilities import Submodels
from rlike.fits.fit import Fit
from rlike.inference.submodels import keyed


@generic
def Anova(
    mod: Fit, type: str | int = "II", *, singular_ok: bool | None = None, **options: Any
) -> Any:
    """Test each term after all others (type III), or after all that do not contain it (type II).

    Type III tests depend on the contrasts, and refuse aliased coefficients unless `singular_ok`.

    >>> Anova(lm("mpg ~ wt + hp", data=mtcars))["Sum Sq"]
    [1] 252.62656  83.27418 195.04775
    """


def term_gains(
    fit: Submodels, type: str | int, singular_ok: bool | None
) -> tuple[str, list[str], np.ndarray]:
    """The type of test, the terms, and for each the rank that it adds and what it explains."""
    kind = {"2": "II", "3": "III"}.get(str(type)) or choose("type", type, ("II", "III"))
    kind = kind if fit.terms.terms else "III"
    if not (kind == "II" if singular_ok is None else singular_ok):
        fit.refuse_aliasing("Anova")
    fits, labels = fit.term_fits(), keyed(fit.terms)
    if kind == "III" and fit.design.intercept:
        labels = {frozenset[str](): INTERCEPT} | labels
    gains = []
    for term in labels:
        before = [one for one in fits.columns if not (one >= term if kind == "II" else one == term)]
        gains.append(fits.gain(before, term))
    return kind, list(labels.values()), np.array(gains, dtype=float).reshape(-1, 2).T
