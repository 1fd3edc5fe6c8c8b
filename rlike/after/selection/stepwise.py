"""`step` and `stepAIC`: choosing terms one at a time."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rlike.after.selection.single_terms import Scope, addable, additions, droppable
from rlike.after.selection.submodels import Candidates, keeping_rows, keyed, plus, scope_terms
from rlike.dispatch import require
from rlike.errors import ArgumentError, choose, listing, warn
from rlike.fits.submodels import Key, RankDeviance, Submodels, TermFits
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula, Terms, expand
from rlike.numerics.threads import blas_for
from rlike.printing.numbers import format_number, round_number
from rlike.results.headed import HeadedFrame
from rlike.results.tables import AnovaTable, PrintedFrame

_Fit = TypeVar("_Fit", bound=Submodels)


class _Move(NamedTuple):
    label: str
    term: Key | None
    model: RankDeviance


def step(
    object: _Fit,
    scope: Scope | Mapping[str, Scope] | None = None,
    *,
    scale: float = 0,
    direction: str | None = None,
    trace: int | bool = 1,
    steps: int = 1000,
    k: float = 2,
    test: str = "none",
) -> _Fit:
    """Choose terms by AIC, one at a time, and return the last fit. Its `anova` lists the steps.

    `scope` is the largest model, or a dict of `lower` and `upper`. `direction` is "backward"
    (the default with no scope), "forward" or "both". `k=log(n)` gives BIC; `trace=0` is silent.
    `test` adds the tests of `drop1` to the trace.

    >>> formula(step(lm("mpg ~ wt + qsec + disp", data=mtcars), trace=0))
    mpg ~ wt + qsec
    """
    rules = _Rules(scale, k, test, bool(trace), steps, as_in_mass=False)
    return _chosen(object, scope, direction, rules, Caller(step).scope)


def stepAIC(
    object: _Fit,
    scope: Scope | Mapping[str, Scope] | None = None,
    *,
    scale: float = 0,
    direction: str | None = None,
    trace: int | bool = 1,
    steps: int = 1000,
    k: float = 2,
    test: str = "none",
) -> _Fit:
    """`step`, in the layout of the R package MASS. For `glm_nb`, each model gets its own theta.

    >>> formula(stepAIC(glm("carb ~ wt + hp", poisson, mtcars), trace=False))
    carb ~ hp
    """
    rules = _Rules(scale, k, test, bool(trace), steps, as_in_mass=True)
    return _chosen(object, scope, direction, rules, Caller(stepAIC).scope)


class _Rules(NamedTuple):
    scale: float
    k: float
    test: str
    trace: bool
    steps: int
    as_in_mass: bool


def _chosen(
    fit: _Fit, scope: Any, direction: str | None, rules: _Rules, variables: Mapping[str, Any]
) -> _Fit:
    require(fit, Submodels, "stepAIC" if rules.as_in_mass else "step")
    default = "backward" if scope is None else "both"
    direction = choose("direction", direction or default, ("both", "backward", "forward"))
    lower, upper = _bounds(fit, scope)
    upper = fit.terms if direction == "backward" else upper
    search = _Search(Candidates(fit, upper, variables), lower, upper, direction, rules)
    # BLAS's own threads only slow the many small factorisations.
    with blas_for(search.candidates.source.recipe.design.width):
        terms = search.run(fit.terms)
    history = search.history()
    if rules.as_in_mass:
        history = HeadedFrame(history)
        history.heading = (
            *("Stepwise Model Path ", "Analysis of Deviance Table", ""),
            *("Initial Model:", str(fit.terms), "", "Final Model:", str(terms), "", ""),
        )
    return replace(_refit(fit, terms.formula, search.candidates, variables), anova=history)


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
        self, candidates: Candidates, lower: set[Key], upper: Terms, direction: str, rules: _Rules
    ) -> None:
        self.candidates, self.lower, self.upper = candidates, lower, upper
        self.direction, self.rules = direction, rules
        self.path: list[tuple[str, int, float, float]] = []  # Step, residual df, deviance, AIC.
        self.fits: TermFits

    def criterion(self, model: RankDeviance) -> float:
        return self.fits.criterion(model, self.rules.scale, self.rules.k)

    def run(self, terms: Terms) -> Terms:
        label, before = "", math.inf
        while True:
            self.fits = self.candidates.term_fits(terms)
            if self.rules.as_in_mass:
                self.fits = self.fits.refitting()
            model = self.fits.fit(self.fits.columns)
            now = self.criterion(model)
            if not math.isfinite(now):
                raise ArgumentError(
                    "The model fits every row exactly, so it has no AIC. Start smaller."
                    if now < 0
                    else "The model has no AIC, as with a quasi family. Use drop1(test=) instead."
                )
            if self.rules.trace:
                value = format_number(round_number(now, 2))
                print("\nStep: " if self.path else "Start: ", f"AIC={value}\n{terms}\n")
            self.path.append((label, self.fits.nobs - model.rank, model.deviance, now))
            # A move can change how other terms are coded, and so raise the AIC after all.
            worse = now > before and not math.isclose(now, before, abs_tol=1e-9)
            if worse or len(self.path) > self.rules.steps:
                return terms
            if (move := self.best_move(terms, model)).term is None:
                return terms
            label, before = move.label, now
            if move.term in self.fits.columns:
                formula = terms.written(one for one in terms.terms if frozenset(one) != move.term)
            else:
                grown = expand(plus(terms, self.upper, [move.term]))
                formula = grown.written(grown.terms)
            terms = expand(formula)

    def best_move(self, terms: Terms, model: RankDeviance) -> _Move:
        labels, moves = keyed(terms), [_Move("<none>", None, model)]
        if self.direction != "forward":
            chosen = [term for term in droppable(labels) if term not in self.lower]
            dropped = zip(chosen, self.fits.deletions(chosen), strict=True)
            moves += [_Move(f"- {labels[term]}", term, one) for term, one in dropped]
            if redundant := [move for move in moves[1:] if move.model.rank == model.rank]:
                return redundant[-1]
        if self.direction != "backward" and (chosen := addable(labels, names := keyed(self.upper))):
            models = additions(self.candidates, self.fits, self.upper, chosen)
            added = map(_Move, (f"+ {names[term]}" for term in chosen), chosen, models)
            moves += [move for move in added if move.model.rank != model.rank]
        order = np.argsort([self.criterion(move.model) for move in moves], kind="stable")
        if self.rules.trace and len(moves) > 1:
            columns = self.fits.change_columns([move.model for move in moves], *self.rules[:3])
            if self.rules.as_in_mass:
                columns = _mass_columns(columns)
            ranked = {name: column[order] for name, column in columns.items()}
            print(AnovaTable.of([], [moves[place].label for place in order], ranked))
        return moves[order[0]]

    def history(self) -> PrintedFrame:
        steps, *numbers = zip(*self.path, strict=True)
        df, deviances, criteria = map(np.array, numbers)
        df_change, change = np.diff([[np.nan, *df], [np.nan, *deviances]])
        columns = {
            "Step": steps,
            "Df": np.abs(df_change) if self.rules.as_in_mass else df_change,
            "Deviance": np.where(df_change == 0, 0, np.abs(change)),
            "Resid. Df": df,
            "Resid. Dev": deviances,
            "Cp" if self.rules.scale else "AIC": criteria,
        }
        return PrintedFrame(columns, range(1, len(df) + 1))


def _mass_columns(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    names = {"Pr(>F)": "Pr(F)", "Pr(>Chi)": "Pr(Chi)"}
    if "RSS" in columns:
        names["F value"] = "F Value"
    return {names.get(name, name): column for name, column in columns.items()}


def _refit(
    start: Submodels, formula: Formula, candidates: Candidates, scope: Mapping[str, Any]
) -> Any:
    """Fit the chosen model, on the rows on which it was chosen."""

    def fitted(chosen: Formula) -> Any:
        return start.specification.with_formula(chosen).fit_again(start.source, scope)

    fit, compared = fitted(formula), candidates.source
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
