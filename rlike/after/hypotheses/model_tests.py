"""Wald and likelihood-ratio tests between nested fits, as in the R package lmtest."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from rlike.after.coefficients.chosen_covariance import chosen_covariance
from rlike.after.coefficients.wald import chosen_places, refuse_shared_names
from rlike.after.hypotheses.hypotheses import wald_statistic
from rlike.after.hypotheses.linear_hypothesis import residual_df, wald_columns
from rlike.after.hypotheses.nested import check_comparable, comparison_table
from rlike.after.selection.likelihood import logLik
from rlike.after.selection.submodels import keeping_rows
from rlike.dispatch import require
from rlike.engine.design.design import INTERCEPT
from rlike.errors import ArgumentError, call_given, choose, warn
from rlike.fits.capabilities import Estimates, Likelihood, WorkingFit
from rlike.fits.fit import Fit
from rlike.fits.submodels import Key
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula, as_formula
from rlike.results.tables import AnovaTable


def waldtest(
    object: Estimates,
    *others: Any,
    vcov: Any = None,
    test: str | None = None,
    name: Callable[[Any], str] | None = None,
) -> AnovaTable:
    """Compare nested models in turn, each pair by the coefficients of its larger one.

    Each of `others` is a fit, a formula for `update`, or terms to drop, by name or by position
    from 1. With none, all terms are dropped. `vcov` is a function such as `vcovHC` or, for two
    models, the larger one's matrix. `test` is "F" or "Chisq". `name` gives a fit's label.

    >>> waldtest(lm("mpg ~ wt + hp", data=mtcars), "hp", vcov=vcovHC)["F"].round(3)
    [1]     NA 11.461
    """
    usual = "F" if isinstance(object, WorkingFit) else "Chisq"
    kind = choose("test", test or usual, ("F", "Chisq"))
    fits, names = _sequence(object, others, Caller(waldtest).scope, name)
    check_comparable(fits, "waldtest")
    if len(fits) > 2 and not (vcov is None or callable(vcov)):
        raise ArgumentError("For more than two models, vcov must be a function, such as vcovHC.")
    pairs = [sorted(pair, key=lambda fit: fit.rank) for pair in pairwise(fits)]
    statistics = [np.nan, *(_dropped_statistic(small, large, vcov) for small, large in pairs)]
    df = np.array([fit.df_residual for fit in fits], dtype=float)
    larger_df = [np.nan, *(residual_df(large, kind, None) for _, large in pairs)]
    tests = wald_columns(kind, statistics, -np.diff(df, prepend=np.nan), larger_df)
    return comparison_table("Wald test", names, {"Res.Df": df} | tests)


def lrtest(
    object: Likelihood, *others: Any, name: Callable[[Any], str] | None = None
) -> AnovaTable:
    """Compare nested models in turn by their likelihoods. `others` are as in `waldtest`.

    >>> lrtest(lm("mpg ~ wt + hp", data=mtcars), "hp")["Chisq"].round(3)
    [1]     NA 11.377
    """
    fits, names = _sequence(object, others, Caller(lrtest).scope, name)
    check_comparable(fits, "lrtest", same_kind=False)
    likelihoods = [logLik(fit) for fit in _on_one_likelihood(fits)]
    df = [one.df for one in likelihoods]
    statistics = [np.nan, *(2 * abs(one - other) for one, other in pairwise(likelihoods))]
    tests = wald_columns("Chisq", statistics, np.diff(df, prepend=np.nan), None)
    return comparison_table(
        "Likelihood ratio test", names, {"#Df": df, "LogLik": likelihoods} | tests
    )


def _on_one_likelihood(fits: list[Any]) -> list[Likelihood]:
    """Restricted likelihoods compare only with each other, and only for the same X."""
    fits = [require(fit, Likelihood, "lrtest") for fit in fits]
    kinds = {(fit.is_restricted, *fit.design.names) for fit in fits}
    if len(kinds) == 1 or not any(is_restricted for is_restricted, *_ in kinds):
        return fits
    warn(
        "Restricted likelihoods cannot compare these models, so they are refitted with REML=False."
    )
    return [fit.by_ml for fit in fits]


def _sequence(
    first: Any, others: Sequence[Any], scope: Mapping[str, Any], name: Any
) -> tuple[list[Any], list[Any]]:
    """The fits and their labels. Each change applies to the fit before it, on the same rows."""
    fits, formulas = [first], [first.terms.formula]
    for other in others or [range(1, len(first.terms.terms) + 1)]:
        is_fit = isinstance(other, Fit)
        formulas.append(other.terms.formula if is_fit else _changed(formulas[-1], fits[-1], other))
        fits.append(other if is_fit else _refitted(fits[-1], formulas[-1], scope))
    return fits, [call_given("name", name, fit) for fit in fits] if name else formulas


def _changed(formula: Formula, fit: Fit, change: Any) -> Formula:
    if isinstance(change, Formula) or (isinstance(change, str) and "~" in change):
        return fit.recipe.request.grammar.updated(formula, as_formula(change))
    if not isinstance(change, str | int | list | tuple | range):
        raise ArgumentError(f"A model to compare is a fit, a formula or terms, not {change!r}.")
    labels = fit.terms.term_labels
    places = chosen_places(change, labels, "The list of terms to drop")
    return _changed(formula, fit, " - ".join([". ~ .", *(labels[one] for one in places)]))


def _refitted(fit: Fit, formula: Formula, scope: Mapping[str, Any]) -> Any:
    gapped = [
        node.arguments[0] if label in fit.terms.offsets else node  # type: ignore[union-attr]
        for label, node in fit.terms.variables.items()  # A subtracted offset would still count.
        if label in fit.census.missing
    ]
    specification = fit.specification.with_formula(keeping_rows(formula, gapped))
    return specification.fit_again(fit.source, scope)


def _dropped_statistic(small: Estimates, large: Estimates, vcov: Any) -> float:
    """The Wald statistic for the coefficients that only the larger model has being zero."""
    shared, kept = set(_kept_parameters(small).values()), _kept_parameters(large)
    if small.rank == large.rank or not shared.issubset(kept.values()):
        raise ArgumentError(
            f"waldtest() needs one model's coefficients to be among the other's, and fewer, which "
            f"those of {small.terms} and {large.terms} are not. anova() compares other nested fits."
        )
    given = [fit.recipe.request.extras.get("offset") for fit in (small, large)]
    if small.terms.offsets != large.terms.offsets or given[0] != given[1]:
        raise ArgumentError(
            "waldtest() needs models with the same offsets. See linearHypothesis()."
        )
    dropped = [place for place, parameter in kept.items() if parameter not in shared]
    return wald_statistic(large.estimates[dropped], chosen_covariance(large, vcov).among(dropped))


def _kept_parameters(fit: Estimates) -> dict[int, tuple[str, Key | None]]:
    """Each kept parameter's name and term, by its place. The term tells apart two of one name."""
    names, design = fit.names, fit.design
    terms: list[Key | None] = [None] * len(names)
    skipped = int(design.intercept and INTERCEPT not in names)
    if names[: design.width - skipped] == design.names[skipped:]:
        own = [frozenset(block.term) for block in design.blocks for _ in block.columns][skipped:]
        terms[: len(own)] = own
    elif len(set(names)) < len(names):
        refuse_shared_names(names, names, "Rename a variable.")
    return {place: (names[place], terms[place]) for place in fit.aliasing.kept.tolist()}
