"""Contrasts among marginal means."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.means.basis import combined
from rlike.after.means.combinations import Combinations
from rlike.after.means.inference import tabulate
from rlike.after.means.linear_functions import (
    UNCHANGED,
    Functions,
    Infer,
    View,
    level_names,
    named_levels,
    variable_names,
)
from rlike.after.means.means_table import MeansList, MeansTable
from rlike.after.means.nesting import Nesting
from rlike.after.means.shown import Shown
from rlike.after.multiplicity.named_contrasts import (
    MOST_WEIGHTS,
    add_up_to_zero,
    family_named,
    family_weights,
)
from rlike.errors import ArgumentError, listing
from rlike.printing.numbers import format_number

Levels = int | str | Sequence[int | str] | None
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_OPERATOR = re.compile(r"[-+*/]")


def contrast(
    object: Any,
    method: Any = "eff",
    interaction: Any = False,
    by: Any = UNCHANGED,
    *,
    simple: Any = None,
    adjust: str | None = None,
    ref: Levels = None,
    reverse: bool | None = None,
    exclude: Levels = None,
    include: Levels = None,
    max_degree: int | None = None,
    name: str = "contrast",
    ratios: bool = True,
    type: str | None = None,
    infer: Infer = None,
    level: float | None = None,
    null: Any = None,
    side: Any = None,
    delta: float | None = None,
    df: float | None = None,
    cross_adjust: str | None = None,
) -> MeansTable:
    """Compare the rows of `emmeans` within each group of `by` (None for one group of all).

    `method` is "pairwise", "revpairwise", "trt.vs.ctrl" (against `ref`), "trt.vs.ctrlk", "consec",
    "mean_chg", "poly", "opoly", "helmert", "eff", "del.eff" or "identity"; or a dict of weights.
    `ref`, `exclude` and `include` take levels, or positions from 1. `interaction` gives a method
    for each factor, and so contrasts of contrasts. `simple` names the factors to compare at each
    level of the rest, or is "each". On a log or logit scale, `type="response"` gives `ratios`.
    The other arguments are as in `test`.

    >>> e = emmeans(lm("weight ~ group", data=PlantGrowth), "~ group")
    >>> contrast(e, dict(treated=[-1, 0.5, 0.5]))["estimate"]
    [1] 0.0615
    """
    shown = Shown.by(object, "contrast")
    means = shown.functions.viewed(by=by, type=type)
    options = {"ref": ref, "reverse": reverse, "max_degree": max_degree}
    options |= {"exclude": exclude, "include": include}
    view: Any = dict(infer=infer, level=level, null=null, side=side, delta=delta, df=df)
    methods = method if interaction is True else interaction

    def table(means: Functions) -> MeansTable:
        if interaction is False or interaction is None:
            result = contrasted(
                means, method, options, name=name, ratios=ratios, index=shown.labels
            )
        else:
            result = _interactions(means, methods, options, ratios)
        return tabulate(result.viewed(**view, adjust=adjust, cross_adjust=cross_adjust))

    def within_the_rest(given: Any) -> MeansTable:
        names = variable_names("simple", given, means.levels)
        return table(means.viewed(by=[one for one in means.levels if one not in names]))

    if simple is None:
        return table(means)
    if by is not UNCHANGED:
        raise ArgumentError("simple is the complement of by. Give one of them.")
    if isinstance(simple, str) and simple == "each" and simple not in means.levels:
        each = {f"simple contrasts for {one}": within_the_rest(one) for one in means.levels}
        return MeansList(each)  # type: ignore[return-value]  # Editors are told the usual type.
    return within_the_rest(simple)


def eff_size(object: Any, sigma: float, edf: float, method: Any = "pairwise") -> MeansTable:
    """Cohen's d: contrasts in units of `sigma`, which is estimated on `edf` degrees of freedom.

    `method` is as in `contrast`. For a table that holds contrasts already, it is "identity".

    >>> m = lm("weight ~ group", data=PlantGrowth)
    >>> eff_size(emmeans(m, "~ group"), sigma(m), df_residual(m))["effect.size"].round(2)
    [1]  0.60 -0.79 -1.39
    """
    if not (0 < sigma < np.inf and edf > 0):
        raise ArgumentError("sigma and edf must be above 0.")
    means = replace(Shown.by(object, "eff_size").functions, scale=None)
    values, slopes = means.basis.estimates(means.rows) / sigma, np.full(len(means), 1 / sigma)
    # An estimate of sigma, over its true value, has a variance of about 1 / (2 edf).
    sizes = contrasted(means.transformed(values, slopes, 1 / (2 * edf)), method)
    remark = f"sigma used for effect sizes: {format_number(sigma, 4)}"
    sizes = replace(sizes, heading="effect.size", left_on=None, remarks=(remark, *sizes.remarks))
    return tabulate(sizes.viewed(infer=[True, False], adjust="none", type="link"))


def contrasted(
    means: Functions,
    method: Any,
    options: Mapping[str, Any] = MappingProxyType({}),
    *,
    name: str = "contrast",
    ratios: bool = True,
    name_numbers: bool = True,
    index: pd.Index | None = None,
) -> Functions:
    """The same contrasts in each group, among the combinations of the other variables."""
    by, compared = means.view.by, means.primary
    plain = means.row_labels(compared)
    labels = _with_names(means, compared) if name_numbers else plain
    labels = [f"({label})" if _OPERATOR.search(label) else label for label in labels]
    made: dict[tuple[str, ...], tuple[list[str], np.ndarray]] = {}
    names: list[str] = []
    blocks, firsts = [], []
    for rows in means.groups():
        levels = tuple(labels[row] for row in rows)
        if levels not in made:
            row_labels = None if index is None else index[rows]
            spelled = [plain[row] for row in rows]
            made[levels] = family_weights(method, levels, spelled, options, row_labels)
        own, weights = made[levels]
        names += own
        if len(names) * means.rows.shape[1] > MOST_WEIGHTS:
            raise ArgumentError(f"{len(names):,} contrasts are too many for a model of this size.")
        blocks.append(combined(weights, means.rows[rows]))
        firsts += [rows[0]] * len(own)
    if not names:
        raise ArgumentError(
            f"There is nothing to compare: {listing(compared) or 'each group'} has only one level."
        )
    is_difference = all(add_up_to_zero(weights) for _, weights in made.values())
    scale = means.scale and (means.scale.of_differences() if ratios and is_difference else None)
    name = f"{name}1" if name in by else name
    named = named_levels(names)
    codes = {name: named.codes} | {one: means.cells.codes[one][firsts] for one in by}
    adjust = family_named(method).adjust if isinstance(method, str) else "none"
    sets = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    return replace(
        means,
        rows=np.vstack(blocks),
        levels={name: named_levels(named.levels)} | {one: means.levels[one] for one in by},
        cells=Combinations(codes, np.full(len(names), np.nan)),
        heading="estimate",
        view=View(by, tests=True, adjust=adjust, type=means.view.type, df=means.view.df),
        scale=scale,
        left_on=means.scale.name if means.scale and not scale else means.left_on,
        caveat=None if is_difference else means.caveat,
        nesting=Nesting.none(),
        terms=(),
        compared=tuple(compared),
        uneven=len(made) > 1,
        pairs=sets if adjust == "tukey" else None,
        nulls=None,
    )


def _with_names(means: Functions, names: list[str]) -> list[str]:
    """Row labels in which a numeric level follows its variable's name, as in cyl4."""
    levels = dict(means.levels)
    for name in names:
        own = level_names(levels[name])
        if all(map(_NUMBER.fullmatch, own)):
            levels[name] = named_levels(name + one for one in own)
    return replace(means, levels=levels).row_labels(names)


def _interactions(
    means: Functions, methods: Any, options: Mapping[str, Any], ratios: bool
) -> Functions:
    """Contrasts of one factor at each level of the others, then of the next, and so on."""
    factors = means.primary
    if isinstance(methods, Mapping) and methods.keys() <= set(factors):
        if missing := [one for one in factors if one not in methods]:
            raise ArgumentError(f"interaction gives no method for {listing(missing)}.")
        chosen = dict(methods)
    else:
        listed = list(methods) if isinstance(methods, list | tuple) else [methods]
        if not 0 < len(listed) <= len(factors):
            raise ArgumentError(f"interaction needs a method for each of {listing(factors)}.")
        chosen = {one: listed[place % len(listed)] for place, one in enumerate(factors)}
    result = means
    for factor, one in reversed(chosen.items()):
        others = [name for name in result.levels if name != factor]
        heading = f"{factor}_{one if isinstance(one, str) else 'custom'}"
        result = contrasted(
            result.viewed(by=others), one, options, name=heading, ratios=ratios, name_numbers=False
        )
    view = replace(result.view, by=means.view.by, adjust="none")
    return replace(result, view=view, compared=tuple(factors), pairs=None)
