"""`anova`, `drop1` and `ranova`: what a mixed model gains over smaller ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rlike.after.hypotheses.nested import anova, check_comparable, nested_test
from rlike.after.selection.likelihood import LogLik, logLik
from rlike.after.selection.single_terms import Scope, chosen_terms, drop1, droppable
from rlike.after.selection.submodels import keeping_rows, keyed
from rlike.dispatch import method
from rlike.errors import ArgumentError, choose, inapplicable, listing
from rlike.fits.fit import Fit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import ONE, ZERO, Chain, Group, Node, Prefix, join
from rlike.language.formulas.terms import Formula, Terms, expand
from rlike.models.lm.fit import LM
from rlike.models.lm.model import LinearModel
from rlike.models.mixed.common.bars import Bar, bars_of, term_nodes
from rlike.models.mixed.common.summary import uses_satterthwaite
from rlike.models.mixed.linear.model import MixedModel, likelihood_columns
from rlike.models.mixed.linear.term_tests import (
    TermHypotheses,
    chosen_type,
    f_tests,
    satterthwaite_table,
    sequential_table,
)
from rlike.results.tables import AnovaTable


@method(anova, MixedModel)
def _anova(
    fit: MixedModel,
    *others: Fit,
    type: str | int | None = None,
    ddf: str | None = None,
    refit: bool | None = None,
    test: str | None = None,
) -> AnovaTable:
    options = {"type": type, "ddf": ddf} if others else {"refit": refit, "test": test}
    if unused := [name for name, value in options.items() if value is not None]:
        count = "several models" if others else "one model"
        raise ArgumentError(f"anova() has no use for {listing(unused)} with {count}.")
    if others:
        choose("test", test or "Chisq", ("Chisq", "LRT"))
        return _likelihood_ratios([fit, *others], refit is not False, Caller(anova))
    if uses_satterthwaite(ddf or "Satterthwaite"):
        with fit.objective.threads():
            return satterthwaite_table(fit, chosen_type(type or "III"))
    chosen_type(type or "I", ["I"])
    return sequential_table(fit)


def _likelihood_ratios(fits: list[Any], refit: bool, caller: Caller) -> AnovaTable:
    for fit in fits:
        if not isinstance(fit, MixedModel | LinearModel):
            raise inapplicable("anova", fit)
    check_comparable(fits, "anova", same_kind=False)
    names = [caller.label(place, fit) for place, fit in enumerate(fits)]
    if len(set(names)) < len(names) or any(name.startswith("<") for name in names):
        names = [f"MODEL{place + 1}" for place in range(len(fits))]
    likelihoods = [logLik(fit.by_ml if refit else fit) for fit in fits]
    if not refit:
        _check_restricted(fits)
    order = sorted(range(len(fits)), key=lambda place: likelihoods[place].df)
    rows = [{"npar": likelihoods[n].df} | likelihood_columns(likelihoods[n]) for n in order]
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    gained = np.maximum(-np.diff(columns["-2*log(L)"], prepend=np.nan), 0)
    df = np.diff(columns["npar"], prepend=np.nan)
    columns |= {"Chisq": gained, "Df": df, "Pr(>Chisq)": nested_test(gained, df)[1]}
    written = fits[0].specification.written
    heading = [
        f"{key.title()}: {deparse(written[key])}" for key in ("data", "subset") if key in written
    ]
    heading += ["Models:", *(f"{names[n]}: {deparse(fits[n].terms.formula.node)}" for n in order)]
    return AnovaTable.of(heading, [names[place] for place in order], columns)


def _check_restricted(fits: list[Any]) -> None:
    """Restricted likelihoods compare only with each other, and only for the same X."""
    kinds = {
        fit.is_restricted and (frozenset(fit.design.names), str(fit.contrasts)) for fit in fits
    }
    if len(kinds) > 1:
        raise ArgumentError(
            "With refit=False, REML fits can be compared only with REML fits of the same fixed "
            "effects. Leave it out, and all are refitted by maximum likelihood."
        )


@method(drop1, MixedModel)
def _drop1(
    fit: MixedModel, scope: Scope | None = None, ddf: str = "Satterthwaite", test: str = "none"
) -> AnovaTable:
    by_key = {frozenset(term): term for term in fit.terms.terms}
    terms = [by_key[key] for key in chosen_terms(fit, scope)]
    if uses_satterthwaite(ddf):
        choose("test", test, ("none", "F", "Chisq"))  # As in lmerTest, the test is F for each.
        hypotheses = TermHypotheses(fit)
        title = "Single term deletions using Satterthwaite's method:"
        heading = [title, "", "Model:", deparse(fit.terms.formula.node)]
        return f_tests(fit, heading, {term: hypotheses.deletion(term) for term in terms})
    kept = ([one for one in fit.terms.terms if one != term] for term in terms)
    smaller = (_refitted(fit, fit.terms.written(one), reml=False) for one in kept)
    full = _deletions([logLik(fit.by_ml), *smaller])
    columns = {"npar": full["Df"], "AIC": full["AIC"]}
    if choose("test", test, ("none", "Chisq")) == "Chisq":
        columns |= {"LRT": full["LRT"], "Pr(Chi)": full["Pr(>Chisq)"]}
    heading = ["Single term deletions", "", "Model:", str(fit.terms)]
    return AnovaTable.of(heading, ["<none>", *map(":".join, terms)], columns)


def ranova(model: MixedModel, reduce_terms: bool = True) -> AnovaTable:
    """Likelihood-ratio tests of the random terms. With `reduce_terms`, slopes leave one by one.

    >>> ranova(lmer("Reaction ~ Days + (Days | Subject)", data=sleepstudy)).index.tolist()
    ['<none>', 'Days in (Days | Subject)']
    """
    bars, likelihoods = bars_of(model.terms), {"<none>": logLik(model)}
    for bar in bars:
        others = [other for other in bars if other != bar]
        for name, rest in _reductions(bar, reduce_terms).items():
            formula = _with_bars(
                model.terms, [*others, *(one for one in rest if one not in others)]
            )
            likelihoods[name] = _refitted(model, formula, model.REML)
    title = "ANOVA-like table for random-effects: Single term deletions"
    heading = [title, "", "Model:", deparse(_with_bars(model.terms, bars).node)]
    return AnovaTable.of(heading, likelihoods, _deletions(list(likelihoods.values())))


def _reductions(bar: Bar, by_slope: bool) -> dict[str, list[Bar]]:
    """What may be left of a bar, under the name of what it loses."""
    terms, name = bar.terms, deparse(bar.node)
    if not (by_slope and terms.terms):
        return {name: []}
    labels, nodes = keyed(terms), dict(zip(keyed(terms), term_nodes(terms), strict=True))
    found = {}
    for lost in droppable(labels):
        rest = [node for key, node in nodes.items() if key != lost]
        effects = join("+", rest if terms.intercept else [ZERO, *rest]) if rest else ONE
        found[f"{labels[lost]} in {name}"] = [Bar(effects, bar.grouping)]
    return found


def _with_bars(terms: Terms, bars: Sequence[Bar]) -> Formula:
    """The formula's fixed part as it was written, and then some bars."""
    fixed = _without_bars(terms.formula.right, {one.node for one in terms.specials.values()})
    operands = (fixed or ONE, *(bar.node for bar in bars))
    return Formula(terms.formula.left, Chain(operands, ("+",) * len(bars)) if bars else operands[0])


def _without_bars(node: Node, bars: set[Node]) -> Node | None:
    if isinstance(node, Group):
        inner = _without_bars(node.inner, bars)
        return inner and Group(inner)
    if not isinstance(node, Chain) or node.operators[0] not in "+-":
        return None if node in bars else node
    operands = (_without_bars(one, bars) for one in node.operands)
    pairs = [(sign, one) for sign, one in zip(("+", *node.operators), operands, strict=True) if one]
    if pairs and pairs[0][0] == "-":
        pairs[0] = "+", Prefix("-", pairs[0][1])
    if len(pairs) < 2:
        return pairs[0][1] if pairs else None
    operators, kept = zip(*pairs, strict=True)
    return Chain(kept, operators[1:])


def _refitted(fit: MixedModel, formula: Formula, reml: bool) -> LogLik:
    """The likelihood of a smaller model on the same rows."""
    variables = list(fit.terms.variables.values())
    specification = fit.specification.with_formula(keeping_rows(formula, variables))
    if expand(formula).specials:
        return logLik(replace(specification, options={"REML": reml}).fit_again(fit.source, {}))
    return logLik(replace(specification, kind=LM).fit_again(fit.source, {}), REML=reml)


def _deletions(likelihoods: list[LogLik]) -> dict[str, np.ndarray]:
    """The first is the whole model's."""
    values, counts = np.array([(one, one.df) for one in likelihoods]).T
    gained, df = 2 * (values[0] - values), counts[0] - counts
    gained[np.abs(gained) < 1e-9] = 0  # Dropping a variance of zero changes only the rounding.
    gained[0] = df[0] = np.nan
    columns = {"npar": counts, "logLik": values, "AIC": 2 * (counts - values)}
    p_values = nested_test(np.maximum(gained, 0), df)[1]
    return columns | {"LRT": gained, "Df": df, "Pr(>Chisq)": p_values}
