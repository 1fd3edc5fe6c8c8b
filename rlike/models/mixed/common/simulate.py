"""New responses from a mixed model, drawn in lme4's order: random effects first, then responses."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from rlike.dispatch import method
from rlike.errors import ArgumentError
from rlike.fits.by_row import as_data_was
from rlike.fits.families.extract import family
from rlike.fits.families.response import observe
from rlike.fits.families.simulation import simulated_responses
from rlike.models.mixed.common.model import MixedModel
from rlike.models.mixed.common.predict import ALL, ReForm, conditioned_on
from rlike.models.mixed.common.variances import triangular_root
from rlike.results.tables import PrintedFrame
from rlike.stats.random.draws import rnorm
from rlike.stats.random.simulation import simulate


@method(simulate, MixedModel)
def _simulate(
    fit: MixedModel,
    nsim: int = 1,
    seed: float | None = None,
    re_form: ReForm = math.nan,
    use_u: bool = False,
) -> PrintedFrame:
    """The terms in `re_form`, or all with `use_u`, keep their fitted effects."""
    matrix, mean = fit.source.in_memory("simulate()"), conditioned_on(fit, re_form)
    if use_u and mean.effects:
        raise ArgumentError("Give simulate() one of use_u and re_form.")
    mean = conditioned_on(fit, ALL) if use_u else mean
    frame, drawn = matrix.frame, [pair for pair in fit.random.terms if pair[1] not in mean.effects]
    sizes = [len(factor.groups) * term.design.width for factor, term in drawn]
    roots = [triangular_root(fit.term_root(term)) for _, term in drawn]

    def means() -> np.ndarray:
        normals = np.asarray(rnorm(nsim * sum(sizes))).reshape(nsim, sum(sizes))
        values = np.empty((nsim, len(frame)))
        for row, own in zip(values, normals, strict=True):
            effects, parts = dict(mean.effects), np.split(own, np.cumsum(sizes))
            for (factor, term), root, part in zip(drawn, roots, parts, strict=False):
                new = part.reshape(len(factor.groups), -1) @ root.T
                effects[term] = factor, new[np.argsort(factor.groups.in_order[0])].T
            row[:] = fit.link.inverse(replace(mean, effects=effects)(matrix))
        return np.asarray(frame.padded(values.T)[0].T.ravel())

    own, response = family(fit), fit.design.prototypes[str(fit.terms.response)]
    prior = observe(own, matrix).weights
    weights, index = frame.padded(np.ones(len(frame)) if prior is None else prior)
    table = simulated_responses(response, own, fit.dispersion, means, weights, index, nsim, seed)
    # lme4 calls the unnamed columns of a cbind() V1 and V2.
    table.columns = table.columns.str.replace(r"^(sim_\d+\.)([12])$", r"\1V\2", regex=True)
    return cast(PrintedFrame, as_data_was(frame, table))
