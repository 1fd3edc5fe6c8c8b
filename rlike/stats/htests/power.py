"""The power of t tests, and of the test of two proportions."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import scipy

from rlike.errors import ArgumentError, choose
from rlike.printing.numbers import format_numbers
from rlike.results.bare import BareVector
from rlike.results.base import Record, Statistic
from rlike.stats.describe.inputs import vector
from rlike.stats.distributions.normal_theory import pt, qt

_DESIGNS = {
    "two.sample": ("Two-sample", "n is number in *each* group"),
    "one.sample": ("One-sample", None),
    "paired": ("Paired", "n is number of *pairs*, sd is std.dev. of *differences* within pairs"),
}
_LIMITS = {"n": (1, np.inf), "delta": (-np.inf, np.inf), "sd": (0, np.inf)}
_LIMITS |= {"sig_level": (0, 1), "power": (0, 1)}
_SHARES = ("p1", "p2")


@dataclass(frozen=True, repr=False, eq=False)
class PowerCalculation(Record):
    """R's `power.htest`."""

    n: Statistic | BareVector
    sig_level: Statistic | BareVector
    power: Statistic | BareVector
    alternative: str
    note: str | None
    method: str

    _effect: ClassVar[tuple[str, str]]  # The fields that give the size of the effect.

    def _quantities(self) -> dict[str, np.ndarray]:
        names = ("n", *self._effect, "sig_level", "power")
        return {name.replace("_", "."): np.atleast_1d(getattr(self, name)) for name in names}

    def _lines(self) -> list[str]:
        rows = {name: ", ".join(format_numbers(one)) for name, one in self._quantities().items()}
        rows["alternative"] = self.alternative
        lines = ["", f"     {self.method} ", "", *(f"{a:>15} = {b}" for a, b in rows.items()), ""]
        return [*lines, f"NOTE: {self.note}", ""] if self.note else lines


@dataclass(frozen=True, repr=False, eq=False)
class PowerOfMeans(PowerCalculation):
    delta: Statistic | BareVector
    sd: Statistic | BareVector

    _effect = ("delta", "sd")


@dataclass(frozen=True, repr=False, eq=False)
class PowerOfProportions(PowerCalculation):
    p1: Statistic | BareVector
    p2: Statistic | BareVector

    _effect = _SHARES


def power_t_test(
    n: Any = None,
    delta: Any = None,
    sd: Any = 1,
    sig_level: Any = 0.05,
    power: Any = None,
    type: str = "two.sample",
    alternative: str = "two.sided",
    strict: bool = False,
) -> PowerOfMeans:
    """Find whichever of `n`, `delta`, `sd`, `sig_level` and `power` is None, from the others.

    `type` is "two.sample", "one.sample" or "paired", and `alternative` "two.sided" or "one.sided".
    `strict` also counts rejections on the wrong side. To find the power, the others may be lists.

    >>> power_t_test(delta=1, power=0.9).n
    [1] 22.0211
    """
    title, note = _DESIGNS[choose("type", type.replace("_", "."), _DESIGNS)]
    samples, (alternative, sides) = 1 + (title == "Two-sample"), _sides(alternative)
    unknown, known = _read(n=n, delta=delta, sd=sd, sig_level=sig_level, power=power)
    if sides == 2 and "delta" in known:
        known["delta"] = np.abs(known["delta"])

    def power_at(n: Any, delta: Any, sd: Any, sig_level: Any) -> np.ndarray:
        df, shift = (n - 1) * samples, np.sqrt(n / samples) * delta / sd
        critical = qt(sig_level / sides, df, lower_tail=False)
        wrong_side = pt(-critical, df, shift) if strict and sides == 2 else 0
        return np.asarray(pt(critical, df, shift, lower_tail=False) + wrong_side)

    values, method = _completed(unknown, known, power_at, 1), f"{title} t test power calculation"
    return PowerOfMeans(**values, alternative=alternative, note=note, method=method)


def power_prop_test(
    n: Any = None,
    p1: Any = None,
    p2: Any = None,
    sig_level: Any = 0.05,
    power: Any = None,
    alternative: str = "two.sided",
    strict: bool = False,
) -> PowerOfProportions:
    """Find whichever of `n`, `p1`, `p2`, `sig_level` and `power` is None, from the others.

    If it is a proportion, then `p1` is the smaller one. The rest is as in `power_t_test`.

    >>> power_prop_test(p1=0.4, p2=0.3, power=0.8).n
    [1] 355.9428
    """
    alternative, sides = _sides(alternative)
    unknown, known = _read(n=n, p1=p1, p2=p2, sig_level=sig_level, power=power)

    def power_at(n: Any, p1: Any, p2: Any, sig_level: Any) -> np.ndarray:
        null_sd = np.sqrt((p1 + p2) * (1 - (p1 + p2) / 2))
        critical, shift = (
            -scipy.special.ndtri(sig_level / sides) * null_sd,
            np.sqrt(n) * abs(p1 - p2),
        )
        with np.errstate(all="ignore"):
            sd = np.sqrt(p1 * (1 - p1) + p2 * (1 - p2))
            right, wrong = (scipy.special.ndtr((one - critical) / sd) for one in (shift, -shift))
        return np.asarray(right + wrong * (strict and sides == 2))

    return PowerOfProportions(
        **_completed(unknown, known, power_at, 0),
        alternative=alternative,
        note=_DESIGNS["two.sample"][1],
        method="Two-sample comparison of proportions power calculation",
    )


def _sides(alternative: str) -> tuple[str, int]:
    alternative = choose("alternative", alternative.replace("_", "."), ("two.sided", "one.sided"))
    return alternative, 1 + (alternative == "two.sided")


def _read(**given: Any) -> tuple[str, dict[str, np.ndarray]]:
    """The name of the unknown quantity, and the others."""
    known = {name: _checked(name, one) for name, one in given.items() if one is not None}
    if len(known) != 4:
        raise ArgumentError(f"Exactly one of {', '.join(list(given)[:-1])} and power must be None.")
    if len({len(one) for one in known.values()} - {1}) > ("power" not in known):
        raise ArgumentError("Give single numbers or, to find the power, lists of one length.")
    (unknown,) = given.keys() - known.keys()
    return unknown, known


def _checked(name: str, given: Any) -> np.ndarray:
    values, (low, high) = vector(given, name), _LIMITS.get(name, (0, 1))
    allowed = (values > low) & (values < high) | (name in _SHARES) & np.isin(values, (0, 1))
    if not (len(values) and allowed.all()):
        raise ArgumentError(f"{name} must lie between {low} and {high}, not {given}.")
    return values


def _completed(
    unknown: str, known: dict[str, np.ndarray], power_at: Callable[..., Any], least_n: int
) -> dict[str, Any]:
    found = power_at(**known) if unknown == "power" else _solved(unknown, known, power_at, least_n)
    return {
        name: Statistic(one.item()) if one.size == 1 else one.copy().view(BareVector)
        for name, one in (known | {unknown: found}).items()
    }


def _solved(
    unknown: str, known: dict[str, np.ndarray], power_at: Callable[..., Any], least_n: int
) -> np.ndarray:
    """The value of the unknown that gives the power asked for.

    `value` maps the real line to the unknown in such a way that the power rises along it. Steps
    outwards from 0 then bracket the root.
    """
    numbers = {name: one.item() for name, one in known.items()}
    power = numbers.pop("power")
    unit = abs(numbers.get({"delta": "sd", "sd": "delta"}.get(unknown, ""), 1.0))

    def value(place: float) -> Any:
        share = scipy.special.expit(place)
        match unknown:
            case "sig_level":
                return share
            case "p1":
                return numbers["p2"] * (1 - share)
            case "p2":
                return numbers["p1"] + (1 - numbers["p1"]) * share
            case "n":
                return least_n + np.exp(place)
        return unit * np.exp(-place if unknown == "sd" else place)

    def gap(place: float) -> float:
        return float(power_at(**numbers, **{unknown: value(place)}).item() - power)

    direction = 1 if gap(0) < 0 else -1
    # The search keeps n over 0.1 above its least value, and the other unknowns within a factor of
    # 1e14 of their unit. Only a significance level may be far smaller.
    doublings = 2 if unknown == "n" and direction < 0 else 10 if unknown == "sig_level" else 6
    for ends in pairwise([0, *(direction * 2**step for step in range(doublings))]):
        if gap(ends[1]) * direction >= 0:
            return np.asarray(value(scipy.optimize.brentq(gap, *ends, xtol=1e-13)))
    raise ArgumentError(f"No {unknown} gives a power of {power} here.")
