"""The random effects of each group, alone and added to the fixed ones."""

import numpy as np

from rlike.dispatch import method
from rlike.fits.extract import coef
from rlike.models.mixed.common.model import MixedModel, fixef
from rlike.results.random_effects import GroupCoefficients, GroupTable, RandomEffects


def ranef(object: MixedModel, condVar: bool = True) -> RandomEffects:
    """The conditional modes of the random effects: a table for each grouping factor.

    With `condVar`, `as_data_frame` of the result has their standard deviations too, and its
    attribute `postVar` their covariances.

    >>> head(ranef(lmer("Reaction ~ Days + (1 | Subject)", data=sleepstudy)).Subject, 2)
        (Intercept)
    308    40.78371
    309   -77.84955
    """
    fit, result = object, RandomEffects()
    result.postVar = {}
    for factor in fit.random.factors:
        order, levels = factor.groups.in_order
        modes = np.vstack([fit.conditional_mean.effects[term][1] for term in factor.terms])
        names = [name for term in factor.terms for name in term.design.names]
        result[factor.groups.name] = GroupTable(modes.T[order], levels, names)
        if condVar:
            result.postVar[factor.groups.name] = fit.conditional_covariances(factor)[..., order]
    return result


@method(coef, MixedModel)
def _group_coefficients(fit: MixedModel) -> GroupCoefficients:
    fixed, effects, result = fixef(fit).to_dict(), ranef(fit, condVar=False), GroupCoefficients()
    only_random = {name: 0.0 for one in effects.values() for name in one if name not in fixed}
    common = only_random | fixed
    for factor, table in effects.items():
        values = np.tile(list(common.values()), (len(table), 1))
        for name, column in table.items():
            values[:, list(common).index(name)] += column.to_numpy()
        result[factor] = GroupTable(values, table.index, list(common))
    return result
