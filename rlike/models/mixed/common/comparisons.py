"""What a mixed model gains over smaller ones: the tables of `anova`, `drop1` and `Anova`."""

from dataclasses import replace
from typing import Any

import numpy as np

from rlike.after.hypotheses.nested import check_comparable, nested_test
from rlike.after.hypotheses.term_tests import TermTests
from rlike.after.hypotheses.wald_terms import wald_term_tests
from rlike.after.selection.likelihood import LogLik, logLik
from rlike.after.selection.single_terms import Scope, chosen_terms
from rlike.after.selection.submodels import keeping_rows
from rlike.errors import ArgumentError, choose, inapplicable, listing
from rlike.fits.capabilities import Likelihood, WorkingFit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.terms import Formula, Term
from rlike.models.mixed.common.model import MixedModel, likelihood_columns
from rlike.results.tables import AnovaTable


def refuse_unused(case: str, **options: Any) -> None:
    if unused := [name for name, value in options.items() if value is not None]:
        raise ArgumentError(f"anova() has no use for {listing(unused)} with {case}.")


def likelihood_ratios(fits: list[Any], refit: bool, test: str | None, caller: Caller) -> AnovaTable:
    choose("test", test or "Chisq", ("Chisq", "LRT"))
    for fit in fits:
        if not isinstance(fit, MixedModel | WorkingFit) or not isinstance(fit, Likelihood):
            raise inapplicable("anova", fit)
    if len({_is_discrete(fit) for fit in fits}) > 1:
        raise ArgumentError(
            "anova() cannot compare a model for counts with one for measurements, since only the "
            "first has a likelihood that is a probability."
        )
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


def _is_discrete(fit: Any) -> bool:
    return hasattr(fit, "family") and bool(fit.family.distribution.reaches_bounds)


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


def sequential_table(terms: dict[str, tuple[int, float]], dispersion: float) -> AnovaTable:
    """lme4's own table of each term's rank and sum of squares, which has no p-values."""
    df, sums = np.reshape(list(terms.values()), (-1, 2)).T
    means = sums / df
    columns = {"npar": df, "Sum Sq": sums, "Mean Sq": means, "F value": means / dispersion}
    return AnovaTable.of(["Analysis of Variance Table"], terms, columns)


def wald_chi_squared(fit: MixedModel, type: str | int, singular_ok: bool) -> AnovaTable:
    asked = TermTests.of(fit, type, singular_ok)
    labels, tests = wald_term_tests(fit, asked.kind)
    columns = {name: tests[name] for name in ("Chisq", "Df", "Pr(>Chisq)")}
    return wald_table(asked, "Wald chisquare tests", labels, columns)


def wald_table(asked: TermTests, tests: str, labels: list[str], columns: Any) -> AnovaTable:
    title, *rest = asked.heading("Analysis of Deviance Table")
    return AnovaTable.of([title.replace("tests", tests), *rest], labels, columns)


def dropped(fit: MixedModel, scope: Scope | None) -> list[Term]:
    by_key = {frozenset(term): term for term in fit.terms.terms}
    return [by_key[key] for key in chosen_terms(fit, scope)]


def refitted_deletions(fit: MixedModel, scope: Scope | None, test: str, k: float = 2) -> AnovaTable:
    """`drop1` by maximum likelihood."""
    terms, has_test = dropped(fit, scope), choose("test", test, ("none", "Chisq")) == "Chisq"
    kept = ([one for one in fit.terms.terms if one != term] for term in terms)
    smaller = (refitted(fit, fit.terms.written(one), by_ml=True) for one in kept)
    full = deletions([logLik(one) for one in (fit.by_ml, *smaller)])
    columns = {"npar": full["Df"], "AIC": k * full["npar"] - 2 * full["logLik"]}
    if has_test:
        columns |= {"LRT": full["LRT"], "Pr(Chi)": full["Pr(>Chisq)"]}
    heading = ["Single term deletions", "", "Model:", str(fit.terms)]
    return AnovaTable.of(heading, ["<none>", *map(":".join, terms)], columns)


def refitted(fit: MixedModel, formula: Formula, by_ml: bool = False, **changes: Any) -> Any:
    """A smaller model on the same rows. `changes` are to its specification."""
    variables = list(fit.terms.variables.values())
    specification = fit.specification.with_formula(keeping_rows(formula, variables))
    options = {**specification.options, "start": None}
    if by_ml and fit.is_restricted:
        options["REML"] = False
    return replace(specification, options=options, **changes).fit_again(fit.source, {})


def deletions(likelihoods: list[LogLik]) -> dict[str, np.ndarray]:
    """The columns of a table of deletions. The first likelihood is the whole model's."""
    values, counts = np.array([(one, one.df) for one in likelihoods]).T
    gained, df = 2 * (values[0] - values), counts[0] - counts
    gained[np.abs(gained) < 1e-9] = 0  # Dropping a variance of zero changes only the rounding.
    gained[0] = df[0] = np.nan
    columns = {"npar": counts, "logLik": values, "AIC": 2 * (counts - values)}
    p_values = nested_test(np.maximum(gained, 0), df)[1]
    return columns | {"LRT": gained, "Df": df, "Pr(>Chisq)": p_values}
