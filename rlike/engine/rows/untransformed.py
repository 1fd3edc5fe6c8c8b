"""The variables behind a fit's terms, such as x in log(x), as they were in the data."""

from collections.abc import Collection
from dataclasses import replace

from rlike.engine.design.recipe import Recipe
from rlike.engine.rows.source import RowSource
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import ONE, Call, Chain, Node, call, children_of
from rlike.language.formulas.terms import Formula


def variables_behind(recipe: Recipe) -> dict[str, list[Node]]:
    """For each variable that a reference grid may hold, the data that it is computed from."""
    terms = recipe.design.terms
    return {
        label: _references(node, recipe.per_row)
        for label, node in terms.variables.items()
        if label in (*terms.predictors, *terms.offsets, *terms.specials, *terms.further)
    }


def as_read(node: Node, recipe: Recipe) -> Node:
    """Wrap text that the fit used only inside a function in factor(), so no check refuses it."""
    terms = recipe.design.terms
    is_wrapped = deparse(node) not in (*terms.predictors, *terms.further)
    return call("factor", node) if is_wrapped and recipe.per_row[node] == "text" else node


def untransformed(source: RowSource) -> RowSource:
    """The fitted rows, with each variable behind the terms under the label that `as_read` gives."""
    recipe, terms = source.recipe, source.recipe.design.terms
    nodes = {
        as_read(one, recipe): 0
        for label, own in variables_behind(recipe).items()
        for one in own
        if label in terms.predictors or label not in terms.further
    }
    if recipe.design.prototypes.keys() >= set(map(deparse, nodes)):
        return source
    if (pickled := vars(source).get("untransformed")) is not None:
        return pickled  # type: ignore[no-any-return]
    # A subtracted variable still takes out the rows on which it is missing.
    gaps = [
        node
        for label, node in terms.variables.items()
        if label in source.census.missing and label != terms.response
    ]
    right = Chain((ONE, *gaps, *nodes), ("-",) * len(gaps) + ("+",) * len(nodes))
    formula = Formula(terms.formula.left, right)
    return source.reopened(replace(recipe.request, formula=formula, contrasts={}), {})


def _references(node: Node, per_row: Collection[Node]) -> list[Node]:
    if node in per_row:
        return [node]
    children = children_of(node)
    if isinstance(node, Call) and node.function == "reorder" and not node.keywords[0]:
        children = children[:1]  # The fit has settled the order of the levels.
    return list(dict.fromkeys(one for child in children for one in _references(child, per_row)))
