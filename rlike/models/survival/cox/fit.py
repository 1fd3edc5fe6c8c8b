"""`coxph` and `clogit`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, choose, listing
from rlike.fits.specification import ModelCall, ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.namespace import Captured
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import Call, Group, Name
from rlike.language.formulas.terms import Formula, special_kind
from rlike.models.survival.columns import check_weights, starting_values, warn_of
from rlike.models.survival.cox.likelihood import PartialLikelihood
from rlike.models.survival.cox.model import MOST_STEPS, CoxModel
from rlike.models.survival.grammar import (
    SPECIALS,
    SURV,
    CensoredTimes,
    Stratified,
    strata_labels,
    with_cluster_argument,
)
from rlike.models.survival.risk.clusters import is_robust
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.life_table import LifeTable

_TIES = ("efron", "breslow", "exact")


def coxph(
    formula: str | Formula,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    init: Any = None,
    *,
    ties: str | None = None,
    singular_ok: bool = True,
    robust: bool | None = None,
    method: str | None = None,
    id: Any = None,
    cluster: Any = None,
    iter_max: int = MOST_STEPS,
    timefix: bool = True,
    env: Mapping[str, Any] | None = None,
) -> CoxModel:
    """Fit Cox's proportional hazards model to `Surv(time, status)` or `Surv(start, stop, status)`.

    `strata(g)` gives each group a baseline hazard of its own. `ties`, or `method`, is "efron" (the
    default), "breslow" or "exact". Errors are `robust` with `cluster`, with weights that are not
    whole numbers, and when an `id` has several events; these are R text or arrays. `init` has
    starting values. With `timefix`, times that differ only by rounding are tied.

    >>> coef(coxph("Surv(time, status) ~ age + sex", data=lung))
            age         sex
     0.01704533 -0.51321852
    """
    options = {"weights": weights, "subset": subset, "na_action": na_action, "init": init}
    options |= {"ties": ties, "singular_ok": singular_ok, "robust": robust, "method": method}
    options |= {"id": id, "cluster": cluster, "iter_max": iter_max, "timefix": timefix}
    return fit_call(_COXPH, Caller(coxph, env), formula, data, **options)  # type: ignore[no-any-return]


class MatchedSetsModel(CoxModel):
    """A fit from `clogit`. As in R, its summary shows the Cox model that it stands for."""

    @property
    def shown_call(self) -> ModelCall:
        node, formula = self.specification.call.node, self.terms.formula
        response = formula.left.arguments[-1]  # type: ignore[union-attr]
        arguments = Formula(response, formula.right).node, *node.arguments[1:]
        return ModelCall(Call("clogit", arguments, (None, *node.keywords[1:])))

    @property
    def call(self) -> ModelCall:  # type: ignore[override]
        written = {**self.specification.written, "method": parse(f'"{self.method}"')}
        return replace(self.specification, kind=_COXPH, written=written).call


def clogit(
    formula: str | Formula,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    method: str = "exact",
    *,
    cluster: Any = None,
    iter_max: int = MOST_STEPS,
    env: Mapping[str, Any] | None = None,
) -> CoxModel:
    """Conditional logistic regression for matched sets, as in "case ~ exposure + strata(set)".

    `method` is "exact", or for sets with several cases also "efron" or "breslow" (which R calls
    "approximate" too). Weights and clusters need one of those.

    >>> coef(clogit("case ~ spontaneous + induced + strata(stratum)", data=infert))
    spontaneous     induced
       1.985876    1.409012
    """
    options = {"weights": weights, "subset": subset, "na_action": na_action, "method": method}
    options |= {"cluster": cluster, "iter_max": iter_max}
    return fit_call(_CLOGIT, Caller(clogit, env), formula, data, **options)  # type: ignore[no-any-return]


def _fit_cox(specification: Specification, source: RowSource) -> CoxModel:
    ties, method = specification.options["ties"], specification.options["method"]
    if ties and method:
        raise ArgumentError("method= is another name for ties=. Give only one of them.")
    return _fit(CoxModel, specification, source, choose("ties", ties or method or "efron", _TIES))


def _fit_matched(specification: Specification, source: RowSource) -> CoxModel:
    method = choose("method", specification.options["method"], (*_TIES, "approximate"))
    specification = replace(specification, options={**_DEFAULTS, **specification.options})
    return _fit(MatchedSetsModel, specification, source, method.replace("approximate", "breslow"))


def _fit(
    model: type[CoxModel], specification: Specification, source: RowSource, ties: str
) -> CoxModel:
    options, design = specification.options, source.recipe.design
    if options["iter_max"] < 0:
        raise ArgumentError(f"iter_max must be zero or more, not {options['iter_max']}.")
    check_weights(source)
    if ties == "exact" and (source.census.lightest, source.census.heaviest) != (1, 1):
        raise ArgumentError('The exact likelihood takes no weights. Give method="efron".')
    strata = Groups.on_rows(source, strata_labels(design.terms))
    table = LifeTable.on_rows(source, strata, options["timefix"])
    likelihood = PartialLikelihood.of(source, design, strata, table, ties)
    start = starting_values(options["init"], design.names[1:])
    robust = is_robust(source, options["robust"], table.has_entries)
    search = likelihood.search(start, options["iter_max"])
    fit = model(specification, source, likelihood, table, search, ties, start, robust)
    if not options["singular_ok"] and len(aliased := fit.aliasing.aliased):
        raise DataError(
            f"{listing(fit.names[place] for place in aliased)} adds nothing to the columns before "
            "it, and singular_ok is False. Remove it."
        )
    if robust:
        fit.refuse_exact("Robust errors")
    warn_of(fit.note)
    return fit


def _as_cox_model(
    specification: Specification, data: Any, scope: Mapping[str, Any], captured: Captured
) -> Specification:
    """All rows of a set share one time, at which its cases have their events."""
    formula = specification.request.formula
    assert formula.left is not None
    if special_kind(formula.left) is not SURV:
        case = deparse(formula.left)
        factor = case if isinstance(formula.left, Name | Call | Group) else f"({case})"
        response = parse(f"Surv(1 + 0 * {factor}, {case})")
        specification = specification.with_formula(Formula(response, formula.right))
    return with_cluster_argument(specification, data, scope, captured)


_DEFAULTS = dict.fromkeys(("init", "ties", "robust", "method"))
_DEFAULTS |= {"singular_ok": True, "iter_max": MOST_STEPS, "timefix": True}
_COXPH = ModelKind(
    "coxph",
    (
        *("formula", "data", "weights", "subset", "na.action", "init", "ties", "singular.ok"),
        *("robust", "method", "id", "cluster"),
    ),
    _fit_cox,
    _DEFAULTS,
    Stratified(SPECIALS, ("id", "cluster"), implies_intercept=True),
    response=CensoredTimes(),
    prepare=with_cluster_argument,
)
_CLOGIT = ModelKind(
    "clogit",
    ("formula",),
    _fit_matched,
    {"method": "exact", "iter_max": MOST_STEPS},
    Stratified(SPECIALS, ("cluster",), implies_intercept=True),
    response=CensoredTimes(),
    prepare=_as_cox_model,
)
