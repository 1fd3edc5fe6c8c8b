"""`drop1` and `add1`."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from rlike.errors import ArgumentError, choose, listing
from rlike.formulas.terms import Formula, Terms, expand
from rlike.inference.likelihood import selection_score
from rlike.inference.submodels import Columnwise, Key, Score, Universe, keyed, plus, scope_terms
from rlike.models.anova import f_tests
from rlike.models.caller import Caller
from rlike.models.distributions import chi_squared_upper
from rlike.models.fit import LinearModel, require_single
from rlike.printing.numbers import format_number
from rlike.results.tables import AnovaTable

Scope = str | Formula | Sequence[str] | LinearModel


def droppable(terms: Collection[Key]) -> list[Key]:
    """The terms that no other term contains."""
    interactions = [term for term in terms if len(term) > 1]
    return [term for term in terms if not any(term < other for other in interactions)]


def addable(terms: Collection[Key], upper: Iterable[Key]) -> list[Key]:
    """The absent terms that contain no other absent term."""
    absent = [term for term in upper if term not in terms]
    return [term for term in absent if len(term) == 1 or not any(other < term for other in absent)]


def deletions(model: Columnwise, terms: Iterable[Key]) -> list[Score]:
    return [model.score(kept for kept in model.columns if kept != term) for term in terms]


def additions(universe: Universe, current: Terms, upper: Terms, terms: list[Key]) -> list[Score]:
    """The score of the model as it is, and then with each term."""
    extended = universe.columnwise(expand(plus(current, upper, terms)))
    base = [term for term in extended.columns if term not in terms]
    return [extended.score(base), *(extended.score([*base, term]) for term in terms)]


def score_columns(scores: list[Score], rows: int, scale: float, k: float) -> dict[str, np.ndarray]:
    """The columns of a table whose first row is the unchanged model."""
    ranks, rss = np.array(scores, dtype=float).T
    df = np.abs(ranks - ranks[0])
    sums = np.where(df > 0, np.abs(rss - rss[0]), 0)
    df[0] = sums[0] = np.nan
    criterion = np.array([selection_score(one.rss, one.rank, rows, scale, k) for one in scores])
    return {"Df": df, "Sum of Sq": sums, "RSS": rss, "Cp" if scale else "AIC": criterion}


def _table(
    title: str,
    fit: LinearModel,
    labels: list[str],
    scores: list[Score],
    census: Any,
    scale: float,
    test: str,
    k: float,
) -> AnovaTable:
    columns = score_columns(scores, census.observations, scale, k)
    df, sums, rss = columns["Df"], columns["Sum of Sq"], columns["RSS"]
    test = choose("test", test, ("none", "F", "Chisq"))
    with np.errstate(all="ignore"):
        if test == "F":
            larger_df = census.observations - np.array(
                [max(one.rank, scores[0].rank) for one in scores]
            )
            tests = f_tests(sums, df, np.minimum(rss, rss[0]) / larger_df, larger_df)
            columns |= dict(zip(("F value", "Pr(>F)"), tests, strict=True))
        elif test == "Chisq":
            deviances = (
                sums / scale if scale else census.observations * np.abs(np.log(rss / rss[0]))
            )
            columns["Pr(>Chi)"] = np.where(df > 0, chi_squared_upper(deviances, df), np.nan)
    heading = [f"Single term {title}", "", "Model:", str(fit.terms)]
    if scale:
        heading += ["", f"scale:  {format_number(scale)} ", ""]
    return AnovaTable.of(heading, ["<none>", *labels], columns)


def drop1(
    object: LinearModel,
    scope: Scope | None = None,
    *,
    scale: float = 0,
    test: str = "none",
    k: float = 2,
) -> AnovaTable:
    """The fit without each term in `scope`: by default, each that no interaction contains.

    `test` is "F" or "Chisq". A known variance in `scale` gives Cp in place of AIC.

    >>> drop1(lm("mpg ~ wt * hp", data=mtcars)).index.tolist()
    ['<none>', 'wt:hp']
    """
    fit = require_single(object, "drop1")
    labels, model = keyed(fit.terms), Columnwise.of(fit)
    chosen = droppable(labels) if scope is None else list(keyed(scope_terms(fit, scope)))
    if absent := [":".join(sorted(term)) for term in chosen if term not in labels]:
        raise ArgumentError(
            f"scope has {listing(absent)}, but the terms are {listing(labels.values())}."
        )
    scores = [Score(fit.rank, fit.rss), *deletions(model, chosen)]
    return _table(
        "deletions",
        fit,
        [labels[term] for term in chosen],
        scores,
        fit.sample.census,
        scale,
        test,
        k,
    )


def add1(
    object: LinearModel, scope: Scope, *, scale: float = 0, test: str = "none", k: float = 2
) -> AnovaTable:
    """The fit with each term of `scope` added, once the terms within it are in the model.

    >>> add1(lm("mpg ~ wt", data=mtcars), "~ . + hp + qsec")["AIC"].idxmin()
    'hp'
    """
    fit = require_single(object, "add1")
    upper = scope_terms(fit, scope)
    labels = keyed(upper)
    chosen = addable(keyed(fit.terms), labels)
    if not chosen:
        raise ArgumentError(f"scope has no term that can be added to {fit.terms}.")
    candidates = expand(upper.written(term for term in upper.terms if frozenset(term) in chosen))
    universe = Universe(fit, candidates, Caller(add1).scope)
    scores = additions(universe, fit.terms, upper, chosen)
    return _table(
        "additions",
        fit,
        [labels[term] for term in chosen],
        scores,
        universe.sample.census,
        scale,
        test,
        k,
    )
