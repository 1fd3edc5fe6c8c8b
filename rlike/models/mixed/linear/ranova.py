"""`ranova`: likelihood-ratio tests of the random terms."""

from collections.abc import Sequence

from rlike.after.selection.likelihood import LogLik, logLik
from rlike.after.selection.single_terms import droppable
from rlike.after.selection.submodels import keyed
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import ONE, ZERO, Chain, Group, Node, Prefix, join
from rlike.language.formulas.terms import Formula, Terms, expand
from rlike.models.lm.fit import LM
from rlike.models.mixed.common.bars import Bar, bars_of, term_nodes
from rlike.models.mixed.common.comparisons import deletions, refitted
from rlike.models.mixed.linear.model import LinearMixedModel
from rlike.results.tables import AnovaTable


def ranova(model: LinearMixedModel, reduce_terms: bool = True) -> AnovaTable:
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
            likelihoods[name] = _likelihood(model, formula)
    title = "ANOVA-like table for random-effects: Single term deletions"
    heading = [title, "", "Model:", deparse(_with_bars(model.terms, bars).node)]
    return AnovaTable.of(heading, likelihoods, deletions(list(likelihoods.values())))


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


def _likelihood(fit: LinearMixedModel, formula: Formula) -> LogLik:
    if expand(formula).specials:
        return logLik(refitted(fit, formula))
    return logLik(refitted(fit, formula, kind=LM), REML=fit.REML)
