"""`drop1` and `add1`."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from rlike.after.selection.submodels import Candidates, keyed, plus, scope_terms
from rlike.dispatch import generic, method
from rlike.errors import ArgumentError, listing
from rlike.fits.fit import Fit
from rlike.fits.submodels import Key, RankDeviance, Submodels, TermFits
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula, Terms, expand
from rlike.printing.numbers import format_number
from rlike.results.tables import AnovaTable

Scope = str | Formula | Sequence[str] | Fit


def droppable(terms: Collection[Key]) -> list[Key]:
    """The terms that no other term contains."""
    interactions = [term for term in terms if len(term) > 1]
    return [term for term in terms if not any(term < other for other in interactions)]


def addable(terms: Collection[Key], upper: Iterable[Key]) -> list[Key]:
    """The absent terms that contain no other absent term."""
    absent = [term for term in upper if term not in terms]
    return [term for term in absent if len(term) == 1 or not any(other < term for other in absent)]


def additions(
    candidates: Candidates, fits: TermFits, upper: Terms, terms: list[Key]
) -> list[RankDeviance]:
    """The rank and deviance with each term added to the design of `fits`."""
    extended = fits.widened(candidates.term_fits(expand(plus(fits.design.terms, upper, terms))))
    return extended.additions([term for term in extended.columns if term in fits.columns], terms)


def _table(title: str, fit: Fit, labels: list[str], scale: float, columns: Any) -> AnovaTable:
    heading = [f"Single term {title}", "", "Model:", str(fit.terms)]
    if scale:
        heading += ["", f"scale:  {format_number(scale)} ", ""]
    return AnovaTable.of(heading, ["<none>", *labels], columns)


@generic
def drop1(
    object: Fit,
    scope: Scope | None = None,
    *,
    scale: float = 0,
    test: str = "none",
    k: float = 2,
    **options: Any,
) -> Any:
    """The fit without each term in `scope`: by default, each that no interaction contains.

    `test` is "F" or "Chisq", or for `glm` also "Rao". For `lm`, a known variance in `scale` gives
    Cp in place of AIC.

    >>> drop1(lm("mpg ~ wt * hp", data=mtcars)).index.tolist()
    ['<none>', 'wt:hp']
    """


def chosen_terms(fit: Fit, scope: Scope | None) -> list[Key]:
    """The terms that `drop1` is to leave out."""
    labels = keyed(fit.terms)
    chosen = droppable(labels) if scope is None else list(keyed(scope_terms(fit, scope)))
    if absent := [":".join(sorted(term)) for term in chosen if term not in labels]:
        raise ArgumentError(
            f"scope has {listing(absent)}, but the terms are {listing(labels.values())}."
        )
    return chosen


@method(drop1, Submodels)
def _drop1(
    fit: Submodels, scope: Scope | None = None, scale: float = 0, test: str = "none", k: float = 2
) -> AnovaTable:
    labels, fits = keyed(fit.terms), fit.term_fits()
    chosen = chosen_terms(fit, scope)
    models = [fits.fit(fits.columns), *fits.deletions(chosen)]
    columns = fits.change_columns(models, scale, k, test)
    return _table("deletions", fit, [labels[term] for term in chosen], scale, columns)


def add1(
    object: Submodels, scope: Scope, *, scale: float = 0, test: str = "none", k: float = 2
) -> AnovaTable:
    """The fit with each term of `scope` added, once the terms within it are in the model.

    >>> add1(lm("mpg ~ wt", data=mtcars), "~ . + hp + qsec")["AIC"].idxmin()
    'hp'
    """
    upper = scope_terms(object, scope)
    labels = keyed(upper)
    chosen = addable(keyed(object.terms), labels)
    if not chosen:
        raise ArgumentError(f"scope has no term that can be added to {object.terms}.")
    added = expand(upper.written(term for term in upper.terms if frozenset(term) in chosen))
    candidates = Candidates(object, added, Caller(add1).scope)
    fits = candidates.term_fits(object.terms)
    models = [fits.fit(fits.columns), *additions(candidates, fits, upper, chosen)]
    columns = fits.change_columns(models, scale, k, test)
    return _table("additions", object, [labels[term] for term in chosen], scale, columns)
