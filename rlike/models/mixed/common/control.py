"""lme4's control functions. Their checks of the model apply; their optimiser settings do not."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rlike.arguments.matching import parameters_of
from rlike.errors import choose
from rlike.results.base import Fields

_ACTIONS = ("stop", "warning", "message", "ignore")
_RANK_ACTIONS = (
    *("message+drop.cols", "silent.drop.cols", "warn+drop.cols", "stop.deficient", "ignore"),
)
Check = str | Mapping[str, Any] | None  # An action, or dict(action=..., tol=...).


class Control(NamedTuple):
    """The settings that change what a fit does."""

    check_nobs_vs_nlev: str = "stop"
    check_nobs_vs_nRE: str = "stop"
    refuses_aliasing: bool = False
    notes_singular: bool = True

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Control":
        if not (given := options.get("control")):
            return cls()
        named = {name.replace(".", "_"): value for name, value in given.items()}
        full = glmerControl(**parameters_of(glmerControl).matched((), named)[1])
        singular = full["check.conv.singular"]
        action = singular.get("action") if isinstance(singular, Mapping) else singular
        return cls(
            full["check.nobs.vs.nlev"],
            full["check.nobs.vs.nRE"],
            full["check.rankX"] == "stop.deficient",
            action != "ignore",
        )


def _checked(settings: dict[str, Any]) -> Fields:
    for name in ("check_nobs_vs_nlev", "check_nobs_vs_nRE"):
        settings[name] = choose(name, settings[name], _ACTIONS)
    settings["check_rankX"] = choose("check_rankX", settings["check_rankX"], _RANK_ACTIONS)
    given = {name: value for name, value in settings.items() if value is not None}
    return Fields({name.replace("_", "."): value for name, value in given.items()})


def lmerControl(
    optimizer: str | None = None,
    *,
    optCtrl: Mapping[str, Any] | None = None,
    restart_edge: bool | None = None,
    boundary_tol: float | None = None,
    calc_derivs: bool | None = None,
    autoscale: bool | None = None,
    check_nobs_vs_nlev: str = "stop",
    check_nobs_vs_nRE: str = "stop",
    check_nobs_vs_rankZ: str | None = None,
    check_rankX: str = "message+drop.cols",
    check_scaleX: str | None = None,
    check_conv_grad: Check = None,
    check_conv_hess: Check = None,
    check_conv_singular: Check = "message",
) -> Fields:
    """lme4's settings for `lmer`. Those for its optimiser and its convergence have no effect.

    `check_nobs_vs_nlev="ignore"` and `check_nobs_vs_nRE="ignore"` allow as many groups, or as many
    random effects, as rows. `check_rankX="stop.deficient"` refuses aliased fixed effects, and
    `check_conv_singular="ignore"` leaves the note on a singular fit out of the printout.

    >>> control = lmerControl(optimizer="bobyqa", optCtrl=dict(maxfun=1e5))
    >>> fixef(lmer("yield ~ N + (1 | block)", data=npk, control=control))
    (Intercept)          N1
      52.066667    5.616667
    """
    return _checked(dict(locals()))


def glmerControl(
    optimizer: str | Sequence[str] | None = None,
    *,
    optCtrl: Mapping[str, Any] | None = None,
    restart_edge: bool | None = None,
    boundary_tol: float | None = None,
    calc_derivs: bool | None = None,
    autoscale: bool | None = None,
    tolPwrss: float | None = None,
    nAGQ0initStep: bool | None = None,
    check_nobs_vs_nlev: str = "stop",
    check_nobs_vs_nRE: str = "stop",
    check_nobs_vs_rankZ: str | None = None,
    check_rankX: str = "message+drop.cols",
    check_scaleX: str | None = None,
    check_conv_grad: Check = None,
    check_conv_hess: Check = None,
    check_conv_singular: Check = "message",
) -> Fields:
    """lme4's settings for `glmer`, which act as those of `lmerControl` do.

    >>> control = glmerControl(optimizer="bobyqa", optCtrl=dict(maxfun=1e5))
    >>> fixef(glmer("TICKS ~ 1 + (1 | BROOD)", grouseticks, poisson, control)).round(3)
    (Intercept)
          0.515
    """
    return _checked(dict(locals()))
