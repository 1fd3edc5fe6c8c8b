"""`glm_nb`: counts whose variance is mu + mu^2 / theta, with theta by maximum likelihood."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rlike.after.hypotheses.nested import anova
from rlike.after.hypotheses.ratio_table import ratio_table
from rlike.after.reports.model_report import ModelReport, model_report
from rlike.dispatch import method
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, choose, warn
from rlike.fits.families.family import Family, negative_binomial_family
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.generics import summary
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.syntax import Constant, Name
from rlike.language.formulas.terms import Formula
from rlike.models.glm.anova import check_same_family, deviance_table
from rlike.models.glm.fit import GRAMMAR, IRLS_DEFAULTS, fit_family
from rlike.models.glm.irls_fit import IrlsFit
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.problem import Coefficients, Problem
from rlike.models.glm.restarts import best_fit
from rlike.models.glm.summary import GeneralisedSummary
from rlike.models.glm.theta import ThetaLikelihood
from rlike.printing.numbers import format_number, number_label, round_number
from rlike.results.base import Statistic
from rlike.results.tables import AnovaTable

# Theta and the coefficients are fitted in turn up to this many times `maxit`. That converges only
# linearly, so ten digits of theta can take many turns.
_TURNS = 4
# A change in theta below this share of its standard error is rounding, once it stops shrinking.
_NOISE = 1e-3


def _theta(family: Family) -> float:
    return getattr(family.distribution, "theta", math.inf)


@dataclass(frozen=True, repr=False, eq=False)
class NegativeBinomialModel(GeneralisedModel):
    """The result of `glm_nb`."""

    _fields = (*GeneralisedModel._fields, "theta", "SE_theta", "twologlik")
    has_theta = True

    @classmethod
    def estimate(cls, problem: Problem, start: Coefficients = None) -> IrlsFit:
        """Fit the coefficients for a given theta, and theta for the given means, in turn."""
        likelihood, theta = ThetaLikelihood(problem), _theta(problem.family)
        problem, control = problem.changed(only_deviance=True), problem.control
        fit, has_settled, last_change = best_fit(problem, start), False, math.inf
        for _ in range(_TURNS * control.maxit):
            before, theta = theta, likelihood.maximum(fit.estimates, theta)
            problem = problem.changed(family=negative_binomial_family(theta, problem.family.link))
            has_settled = math.isclose(theta, before, rel_tol=control.epsilon / 100)
            if not has_settled and last_change <= (change := abs(theta - before)) < math.inf:
                # Where the likelihood is flat, rounding keeps theta from meeting that tolerance.
                has_settled = change < _NOISE * likelihood.standard_error(fit.estimates, theta)
            if has_settled:
                break
            fit, last_change = best_fit(problem, fit.estimates), abs(theta - before)
        fit = best_fit(problem.changed(only_deviance=False), fit.estimates)
        return replace(fit, converged=fit.converged and has_settled)

    @property
    def theta(self) -> Statistic:
        return Statistic(_theta(self.family))

    @cached_property
    def SE_theta(self) -> Statistic:
        likelihood = ThetaLikelihood(self.problem())
        return Statistic(likelihood.standard_error(self.estimates, self.theta))

    @property
    def twologlik(self) -> Statistic:
        return Statistic(2 * self.irls.log_likelihood)

    def cautions(self) -> list[str]:
        if math.isfinite(self.theta):
            return super().cautions()
        note = "The counts vary no more than Poisson counts do, so theta is infinite."
        return [*super().cautions(), f"{note} This is the Poisson fit."]


def glm_nb(
    formula: str | Formula,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    start: Any = None,
    *,
    etastart: Any = None,
    mustart: Any = None,
    offset: Any = None,
    control: Mapping[str, Any] | None = None,
    contrasts: Mapping[str, Any] | None = None,
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
    init_theta: float | None = None,
    link: Any = "log",
    env: Mapping[str, Any] | None = None,
) -> NegativeBinomialModel:
    """Fit overdispersed counts by a negative binomial, as in the R package MASS.

    `link` is "log", "sqrt" or "identity". The search for theta begins at `init_theta`, or else
    from a Poisson fit. The other arguments are as for `glm`.

    >>> round(glm_nb("breaks ~ wool + tension", warpbreaks).theta, 3)
    [1] 9.944
    """
    given = {"weights": weights, "subset": subset, "na_action": na_action, "offset": offset}
    given |= {"etastart": etastart, "mustart": mustart}
    given |= {"start": start, "control": control, "contrasts": contrasts, "link": link}
    given |= {"epsilon": epsilon, "maxit": maxit, "trace": trace, "init_theta": init_theta}
    return fit_call(GLM_NB, Caller(glm_nb, env), formula, data, **given)


def _fit(specification: Specification, source: RowSource) -> Any:
    link, theta = specification.options["link"], specification.options["init_theta"]
    link = choose("link", getattr(link, "__name__", link), ("log", "sqrt", "identity"))
    if theta is not None and not theta > 0:
        raise ArgumentError(f"init_theta must be above 0, not {theta!r}.")
    fit = fit_family(
        NegativeBinomialModel,
        negative_binomial_family(theta or math.inf, link),
        specification,
        source,
    )
    # As in R, the call shows the theta that was found, and always the link.
    found = Constant(number_label(float(f"{fit.theta:.10g}")))
    written = {**specification.written, "init.theta": found}
    written["link"] = written.pop("link", Name(link))
    return replace(fit, specification=replace(specification, written=written))


GLM_NB = ModelKind(
    "glm.nb",
    (
        *("formula", "data", "weights", "subset", "na.action", "start", "etastart", "mustart"),
        *("control", "contrasts", "offset", "epsilon", "maxit", "trace"),
    ),
    _fit,
    {"link": "log", "init_theta": None, **IRLS_DEFAULTS},
    GRAMMAR,
)


class NegativeBinomialSummary(GeneralisedSummary):
    _fields = (*GeneralisedSummary._fields, "theta", "SE_theta", "twologlik")

    def _lines(self) -> list[str]:
        theta, error = self.theta, self.SE_theta
        # The standard error decides the decimals: it gets three digits.
        decimals = max(2 - math.floor(math.log10(error)), 0) if 0 < error < math.inf else 0
        shown = [
            f"{one:.{decimals}f}" if math.isfinite(one) else format_number(one)
            for one in (theta, error)
        ]
        return [
            *super()._lines(),
            "",
            f"              Theta:  {shown[0]} ",
            f"          Std. Err.:  {shown[1]} ",
            "",
            f" 2 x log-likelihood:  {round_number(self.twologlik, 3):.{max(decimals, 3)}f} ",
        ]


method(summary, NegativeBinomialModel)(NegativeBinomialSummary.of)


@method(model_report, NegativeBinomialModel)
def _report(fit: NegativeBinomialModel) -> ModelReport:
    return ModelReport("glm.nb", {"Theta": fit.theta})


@method(anova, NegativeBinomialModel)
def _anova(
    first: NegativeBinomialModel, *others: NegativeBinomialModel, test: str | bool | None = "Chisq"
) -> AnovaTable:
    if not others:
        warn("The smaller models keep this one's theta. To estimate each, compare several fits.")
        return deviance_table(first, test=test)
    check_same_family([first, *others])
    choose("test", test, ("Chisq", "LRT"))
    columns = {
        "theta": lambda one: one.theta,
        "Resid. df": lambda one: one.df_residual,
        "   2 x log-lik.": lambda one: one.twologlik,
    }
    return ratio_table("Negative Binomial Models", [first, *others], columns, "   df")
