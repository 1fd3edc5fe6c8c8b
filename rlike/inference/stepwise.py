"""`step`: choosing terms one at a time."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlike.dispatch import require
from rlike.errors import ArgumentError, choose, listing, warn
from rlike.fits.capabilities import Key, Score, Submodels, TermFits
from rlike.formulas.caller import Caller
from rlike.formulas.terms import Formula, Terms, expand
from rlike.inference.single_terms import Scope, addable, additions, droppable
from rlike.inference.submodels import Universe, keeping_rows, keyed, plus, scope_terms
from rlike.printing.numbers import format_number, round_number
from rlike.results.tables import AnovaTable, PrintedFrame


class _Move(NamedTuple):
    label: str
    term: Key | None
    score: Score


def step(
    object: Submodels,
    scope: Scope | Mapping[str, Scope] | None = None,
    *,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    steps: int = 1000,
    k: float = 2,
) -> Submodels:
    """Choose terms by AIC, one at a time, and return the last fit. Its `anova` lists the steps.

    `scope` is the largest model, or a dict of `lower` and `upper`. `direction` is "backward"
    (the default with no scope), "forward" or "both". `k=log(n)` gives BIC; `trace=0` is silent.

    >>> formula(step(lm("mpg ~ wt + qsec + disp", data=mtcars), trace=0))
    mpg ~ wt + qsec
    """
    fit = require(object, Submodels, "step")
    default = "backward" if scope is None else "both"
    direction = choose("direction", direction or default, ("both", "backward", "forward"))
    lower, upper = _bounds(fit, scope)
    variables = Caller(step).scope
    upper = fit.terms if direction == "backward" else upper
    search = _Search(
        Universe(fit, upper, variables), lower, upper, direction, scale, k, bool(trace)
    )
    terms, path = search.run(fit.terms, steps)
    return replace(
        _refit(fit, terms.formula, search.universe, variables), anova=search.history(path)
    )


def _bounds(fit: Submodels, scope: Any) -> tuple[set[Key], Terms]:
    bounds = dict(scope) if isinstance(scope, Mapping) else {"upper": scope}
    if unknown := bounds.keys() - {"lower", "upper"}:
        raise ArgumentError(f"scope takes 'lower' and 'upper', not {listing(unknown)}.")
    lower = {} if bounds.get("lower") is None else keyed(scope_terms(fit, bounds["lower"]))
    if absent := [label for term, label in lower.items() if term not in keyed(fit.terms)]:
        raise ArgumentError(f"The lower scope has {listing(absent)}, which the model lacks.")
    if bounds.get("upper") is None:
        return set(lower), fit.terms if scope is None else expand(fit.terms.written([]))
    return set(lower), scope_terms(fit, bounds["upper"])


class _Search:
    def __init__(
        self,
        universe: Universe,
        lower: set[Key],
        upper: Terms,
        direction: str,
        scale: float,
        k: float,
        trace: bool,
    ) -> None:
        self.universe, self.lower, self.upper = universe, lower, upper
        self.direction, self.scale, self.k, self.trace = direction, scale, k, trace
        self.census = universe.source.census
        self.fits: TermFits

    def criterion(self, score: Score) -> float:
        return self.fits.criterion(score, self.scale, self.k)

    def run(self, terms: Terms, steps: int) -> tuple[Terms, list[_Move]]:
        path: list[_Move] = []
        move = None
        while True:
            self.fits = self.universe.term_fits(terms)
            score = self.fits.score(self.fits.columns)
            if score.rank >= self.census.observations and not self.scale:
                raise ArgumentError(
                    "The model fits every row exactly, so it has no AIC. Start smaller."
                )
            if self.trace:
                value = format_number(round_number(self.criterion(score), 2))
                print("\nStep: " if path else "Start: ", f"AIC={value}\n{terms}\n")
            path.append(_Move(move.label if move else "", None, score))
            # A recoding can undo what a move promised. Only a rise beyond rounding shows that.
            before, now = self.criterion(path[-2:][0].score), self.criterion(score)
            worse = now > before and not math.isclose(now, before, abs_tol=1e-9)
            if worse or len(path) > steps or (move := self.best_move(terms, score)).term is None:
                return terms, path
            if move.label.startswith("-"):
                formula = terms.written(one for one in terms.terms if frozenset(one) != move.term)
            else:
                grown = expand(plus(terms, self.upper, [move.term]))
                formula = grown.written(grown.terms)
            terms = expand(formula)

    def best_move(self, terms: Terms, score: Score) -> _Move:
        labels, moves = keyed(terms), [_Move("<none>", None, score)]
        if self.direction != "forward":
            chosen = [term for term in droppable(labels) if term not in self.lower]
            moves += map(
                _Move, (f"- {labels[term]}" for term in chosen), chosen, self.fits.deletions(chosen)
            )
            if redundant := [move for move in moves[1:] if move.score.rank == score.rank]:
                return redundant[-1]
        if self.direction != "backward" and (chosen := addable(labels, names := keyed(self.upper))):
            scores = additions(self.universe, terms, self.upper, chosen)[1:]
            added = map(_Move, (f"+ {names[term]}" for term in chosen), chosen, scores)
            moves += [move for move in added if move.score.rank != score.rank]
        order = np.argsort([self.criterion(move.score) for move in moves], kind="stable")
        if self.trace and len(moves) > 1:
            scores = [move.score for move in moves]
            columns = self.fits.change_columns(scores, self.scale, self.k, "none")
            ranked = {name: column[order] for name, column in columns.items()}
            print(AnovaTable.of([], [moves[place].label for place in order], ranked))
        return moves[order[0]]

    def history(self, path: list[_Move]) -> PrintedFrame:
        ranks, rss = np.array([move.score for move in path]).T
        df = self.census.observations - ranks
        df_change = np.diff(df, prepend=np.nan)
        columns = {
            "Step": [move.label for move in path],
            "Df": df_change,
            "Deviance": np.where(df_change == 0, 0, np.abs(np.diff(rss, prepend=np.nan))),
            "Resid. Df": df.astype(int),
            "Resid. Dev": rss,
            "Cp" if self.scale else "AIC": [self.criterion(move.score) for move in path],
        }
        return PrintedFrame(columns, range(1, len(path) + 1))


def _refit(start: Submodels, formula: Formula, universe: Universe, scope: Mapping[str, Any]) -> Any:
    """Fit the chosen model, on the rows on which it was chosen."""

    def fitted(chosen: Formula) -> Any:
        return start.specification.with_formula(chosen).fit_again(start.source, scope)

    fit, compared = fitted(formula), universe.source
    if fit.census.rows != compared.census.rows:
        variables = compared.recipe.design.terms.variables
        absent = variables.keys() - fit.terms.variables.keys()
        gaps = [label for label in compared.census.missing if label in absent]
        fit = fitted(keeping_rows(formula, [variables[label] for label in gaps]))
        warn(
            f"The formula subtracts {', '.join(gaps)} to stay on the {fit.census.rows} rows on "
            'which the models were compared. update(model, ". ~ .") uses all rows.'
        )
    return fit
