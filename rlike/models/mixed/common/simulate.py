"""New responses from a mixed model, drawn in lme4's order: random effects first, then errors."""

import math
from dataclasses import replace

import numpy as np

from rlike.dispatch import method
from rlike.engine.least_squares.triangle import triangle
from rlike.errors import ArgumentError
from rlike.models.mixed.common.predict import ALL, ReForm, conditioned_on
from rlike.models.mixed.linear.model import MixedModel
from rlike.results.tables import PrintedFrame
from rlike.stats.random.draws import rnorm
from rlike.stats.random.simulation import simulate, simulated


@method(simulate, MixedModel)
def _simulate(
    fit: MixedModel,
    nsim: int = 1,
    seed: float | None = None,
    re_form: ReForm = None,
    use_u: bool = False,
) -> PrintedFrame:
    """The terms in `re_form`, or all with `use_u`, keep their fitted effects."""
    if use_u and re_form is not None:
        raise ArgumentError("Give simulate() one of use_u and re_form.")
    matrix = fit.source.in_memory("simulate()")
    mean = conditioned_on(fit, ALL if use_u else re_form)
    frame, drawn = matrix.frame, [pair for pair in fit.random.terms if pair[1] not in mean.effects]
    sizes = [len(factor.groups) * term.design.width for factor, term in drawn]
    weights = 1.0 if frame.weights is None else np.where(frame.weights > 0, frame.weights, np.nan)

    def draw(count: int) -> np.ndarray:
        normals = np.asarray(rnorm(nsim * sum(sizes))).reshape(nsim, sum(sizes))
        values = np.asarray(rnorm(nsim * len(frame))).reshape(nsim, -1)
        values = values * math.sqrt(fit.dispersion) / np.sqrt(weights)
        for row, own in zip(values, normals, strict=True):
            effects = dict(mean.effects)
            for (factor, term), part in zip(drawn, np.split(own, np.cumsum(sizes)), strict=False):
                upper = triangle(fit.term_root(term).T)
                signs = np.copysign(1, upper.diagonal())
                new = part.reshape(len(factor.groups), -1) * signs @ upper
                effects[term] = factor, new[np.argsort(factor.groups.in_order[0])].T
            row += replace(mean, effects=effects)(matrix)
        return frame.padded(values.T)[0].T

    return simulated(draw, frame.padded(np.zeros(len(frame)))[1], nsim, seed)
