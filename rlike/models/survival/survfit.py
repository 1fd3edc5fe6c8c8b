"""`survfit`: curves from a formula, or from a Cox model."""

from collections.abc import Mapping
from typing import Any

from rlike.errors import ArgumentError, listing
from rlike.fits.fit import Fit
from rlike.fits.specification import ModelCall, ModelKind, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.syntax import Call
from rlike.language.formulas.terms import Formula
from rlike.models.survival.cox.curves import predicted_curves
from rlike.models.survival.cox.model import CoxModel
from rlike.models.survival.curves.curves import SurvivalCurves
from rlike.models.survival.curves.kaplan_meier import interval_options, kaplan_meier
from rlike.models.survival.grammar import SPECIALS, ByGroup, CensoredTimes, with_cluster_argument

_FOR_BOTH = {"se_fit": True, "conf_int": 0.95, "conf_type": "log", "start_time": None}
_SURVFIT = ModelKind(
    "survfit",
    (
        *("formula", "data", "weights", "subset", "na.action", "stype", "ctype", "id", "cluster"),
        *("robust", "timefix"),
    ),
    kaplan_meier,
    {**dict.fromkeys(("stype", "ctype", "robust", "type")), "timefix": True, **_FOR_BOTH},
    ByGroup(SPECIALS, ("id", "cluster")),
    response=CensoredTimes(),
    prepare=with_cluster_argument,
)


def survfit(
    formula: str | Formula | Fit,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    newdata: Any = None,
    stype: int | None = None,
    ctype: int | None = None,
    id: Any = None,
    cluster: Any = None,
    robust: bool | None = None,
    timefix: bool = True,
    se_fit: bool = True,
    conf_int: float = 0.95,
    conf_type: str = "log",
    start_time: float | None = None,
    type: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> SurvivalCurves:
    """Kaplan-Meier curves for the groups of a formula, or a Cox model's curves for `newdata`.

    `conf_type` is "log", "log-log", "plain", "logit", "arcsin" or "none", at the level `conf_int`.
    With `start_time`, the curves are for those who are still at risk then. For a formula, `stype=2`
    gives exp(-cumulative hazard), and `ctype=2` corrects that hazard for ties; errors are `robust`
    as in `coxph`. `summary`, `quantile`, `tidy`, `plot` and `lines` take the result.

    >>> survfit("Surv(time, status) ~ x", data=aml)
    Call: survfit(formula = Surv(time, status) ~ x, data = aml)
    <BLANKLINE>
                     n events median 0.95LCL 0.95UCL
    x=Maintained    11      7     31      18      NA
    x=Nonmaintained 12     11     23       8      NA
    """
    own = {"weights": weights, "subset": subset, "na_action": na_action, "stype": stype}
    own |= {"ctype": ctype, "id": id, "cluster": cluster, "robust": robust, "type": type}
    both = {
        "se_fit": se_fit,
        "conf_int": conf_int,
        "conf_type": conf_type,
        "start_time": start_time,
    }
    caller = Caller(survfit, env)
    if not isinstance(formula, Fit):
        if newdata is not None:
            raise ArgumentError("newdata= is for a fit from coxph(). With a formula, give data=.")
        return fit_call(_SURVFIT, caller, formula, data, **own, timefix=timefix, **both)  # type: ignore[no-any-return]
    if not isinstance(formula, CoxModel):
        raise ArgumentError(f"survfit() takes a formula or a Cox model, not {formula.description}.")
    unused = [name for name, value in own.items() if value is not None] + ["timefix"] * (
        not timefix
    )
    if unused or (data is not None and newdata is not None):
        raise ArgumentError(
            f"survfit() has no use for {listing(unused or ['data'])} with a Cox model."
        )
    written = {"formula": caller.written("formula", formula)}
    for name, value in ("data", data), ("newdata", newdata):
        if value is not None:
            written["newdata"], newdata = caller.written(name, value), value
    for name, value in both.items():
        if name in caller.keywords or value != _FOR_BOTH[name]:
            written[name.replace("_", ".")] = caller.written(name, value)
    call = ModelCall(Call("survfit", tuple(written.values()), tuple(written)))
    intervals = interval_options(conf_type, conf_int, se_fit)
    return predicted_curves(formula, newdata, call, intervals, start_time)
