"""Type II and type III tests of terms, as in the R package car."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rlike.after.hypotheses.nested import response_lines
from rlike.after.selection.submodels import keyed
from rlike.dispatch import generic
from rlike.engine.design.design import INTERCEPT, Design
from rlike.errors import choose
from rlike.fits.capabilities import Estimates
from rlike.fits.fit import Fit
from rlike.fits.submodels import Submodels, TermFits


@generic
def Anova(
    mod: Fit, type: str | int = "II", *, singular_ok: bool | None = None, **options: Any
) -> Any:
    """Test each term after all others (type III), or after all that do not contain it (type II).

    Where a factor is in an interaction, type III tests use sum-to-zero contrasts, whatever the
    fit's. They refuse aliased coefficients unless `singular_ok`. For a linear model,
    `white_adjust=True` or `vcov_` gives robust Wald tests. For `glm`, `test_statistic` is "LR",
    "Wald" or "F".

    >>> Anova(lm("mpg ~ wt + hp", data=mtcars))["Sum Sq"]
    [1] 252.62656  83.27418 195.04775
    """


@dataclass(frozen=True)
class TermTests:
    """Which tests were asked of a fit."""

    fit: Estimates
    kind: str
    recoded: list[str]  # The factors that are tested with other contrasts than the fit's.

    @classmethod
    def of(cls, fit: Estimates, type: str | int, singular_ok: bool | None) -> "TermTests":
        kind = {"2": "II", "3": "III"}.get(str(type)) or choose("type", type, ("II", "III"))
        kind = kind if fit.terms.terms else "III"
        if not (kind == "II" if singular_ok is None else singular_ok):
            fit.refuse_aliasing("Anova")
        return cls(fit, kind, _unbalanced(fit.design) if kind == "III" else [])

    def heading(self, title: str) -> list[str]:
        contrasts = ", with sum-to-zero contrasts" if self.recoded else ""
        return [f"{title} (Type {self.kind} tests{contrasts})", "", *response_lines(self.fit)]

    def gains(
        self, fits_of: Callable[[Design], TermFits], *, intercept: bool
    ) -> tuple[list[str], np.ndarray]:
        """The terms, and for each the rank that it adds and the deviance that it explains.

        `fits_of` gives the fits of a design with other contrasts, on the fit's rows.
        """
        fit = self.fit
        assert isinstance(fit, Submodels)
        fits, labels = fit.term_fits(), keyed(fit.terms)
        if self.recoded:
            request = fit.recipe.request
            contrasts = {**request.contrasts, **dict.fromkeys(self.recoded, "contr.sum")}
            design = Design(fit.terms, fit.design.prototypes, replace(request, contrasts=contrasts))
            fits = fits_of(design)
        if intercept and self.kind == "III" and fit.design.intercept:
            labels = {frozenset[str](): INTERCEPT} | labels
        gains = []
        for term in labels:
            left_out = term.issubset if self.kind == "II" else term.__eq__
            gains.append(fits.gain([one for one in fits.columns if not left_out(one)], term))
        return list(labels.values()), np.array(gains, dtype=float).reshape(-1, 2).T


def _unbalanced(design: Design) -> list[str]:
    """The factors whose contrasts do not sum to zero, if one of them is in an interaction."""
    found, matters = dict[str, None](), False
    for block in design.blocks:
        for part in block.parts:
            if part.coding is not None and _is_unbalanced(part.coding):
                found[part.label], matters = None, matters or len(block.parts) > 1
    return list(found) if matters else []


def _is_unbalanced(coding: Any) -> bool:
    if coding.shape[0] != coding.shape[1] - 1:  # Dummies, or a chosen few contrasts.
        return False
    if not isinstance(coding, np.ndarray):
        return not coding.sums_to_zero
    # Polynomial contrasts sum to zero only to within rounding; half a double's digits allow for it.
    return bool((np.abs(coding.sum(axis=1)) > 1e-8 * np.abs(coding).sum(axis=1)).any())
