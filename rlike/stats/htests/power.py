"""The power of t tests."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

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


@dataclass(frozen=True, repr=False, eq=False)
class PowerCalculation(Record):
    """R's `power.htest`."""

    n: Any
    delta: Any
    sd: Any
    sig_level: Any
    power: Any
    alternative: str
    note: str | None
    method: str

    def _quantities(self) -> dict[str, np.ndarray]:
        return {name.replace("_", "."): np.atleast_1d(getattr(self, name)) for name in _LIMITS}

    def _lines(self) -> list[str]:
        rows = {name: ", ".join(format_numbers(one)) for name, one in self._quantities().items()}
        rows["alternative"] = self.alternative
        lines = ["", f"     {self.method} ", "", *(f"{a:>15} = {b}" for a, b in rows.items()), ""]
        return [*lines, f"NOTE: {self.note}", ""] if self.note else lines


def power_t_test(
    n: Any = None,
    delta: Any = None,
    sd: Any = 1,
    sig_level: Any = 0.05,
    power: Any = None,
    type: str = "two.sample",
    alternative: str = "two.sided",
    strict: bool = False,
) -> PowerCalculation:
    """Find whichever of `n`, `delta`, `sd`, `sig_level` and `power` is None, from the others.

    `type` is "two.sample", "one.sample" or "paired", and `alternative` "two.sided" or "one.sided".
    `strict` also counts rejections on the wrong side. To find the power, the others may be lists.

    >>> power_t_test(delta=1, power=0.9).n
    [1] 22.0211
    """
    title, note = _DESIGNS[choose("type", type.replace("_", "."), _DESIGNS)]
    alternative = choose("alternative", alternative.replace("_", "."), ("two.sided", "one.sided"))
    samples, sides = 1 + (title == "Two-sample"), 1 + (alternative == "two.sided")
    given = {"n": n, "delta": delta, "sd": sd, "sig_level": sig_level, "power": power}
    known = {name: _checked(name, one) for name, one in given.items() if one is not None}
    if len(known) != 4:
        raise ArgumentError("Exactly one of n, delta, sd, sig_level and power must be None.")
    if len({len(one) for one in known.values()} - {1}) > ("power" not in known):
        raise ArgumentError("Give single numbers or, to find the power, lists of one length.")
    if sides == 2 and "delta" in known:
        known["delta"] = np.abs(known["delta"])

    def power_at(n: Any, delta: Any, sd: Any, sig_level: Any, power: Any = None) -> np.ndarray:
        df, shift = (n - 1) * samples, np.sqrt(n / samples) * delta / sd
        critical = qt(sig_level / sides, df, lower_tail=False)
        wrong_side = pt(-critical, df, shift) if strict and sides == 2 else 0
        return np.asarray(pt(critical, df, shift, lower_tail=False) + wrong_side)

    (unknown,) = given.keys() - known.keys()
    found = power_at(**known) if unknown == "power" else _solved(unknown, known, power_at)
    values = {
        name: Statistic(one.item()) if one.size == 1 else one.copy().view(BareVector)
        for name, one in (known | {unknown: found}).items()
    }
    method = f"{title} t test power calculation"
    return PowerCalculation(**values, alternative=alternative, note=note, method=method)


def _checked(name: str, given: Any) -> np.ndarray:
    values, (low, high) = vector(given, name), _LIMITS[name]
    if not (len(values) and ((values > low) & (values < high)).all()):
        raise ArgumentError(f"{name} must lie between {low} and {high}, not {given}.")
    return values


def _solved(unknown: str, known: dict[str, np.ndarray], power_at: Any) -> np.ndarray:
    """Power is monotone in each quantity. Steps outwards bracket the root, on a log scale."""
    numbers = {name: one.item() for name, one in known.items()}  # These cost less than arrays.
    unit = abs(numbers.get({"delta": "sd", "sd": "delta"}.get(unknown, ""), 1.0))

    def value(place: float) -> Any:
        if unknown == "sig_level":
            return scipy.special.expit(place)
        return unit * np.exp(-place if unknown == "sd" else place) + (unknown == "n")

    @cache  # The search asks again for the ends of its bracket.
    def gap(place: float) -> float:
        return float(power_at(**numbers, **{unknown: value(place)}).item() - numbers["power"])

    direction = 1 if gap(0) < 0 else -1
    # n stays above 1.1, and all else within 1e14 of its unit; a level may be far smaller.
    doublings = 2 if unknown == "n" and direction < 0 else 10 if unknown == "sig_level" else 6
    for ends in pairwise([0, *(direction * 2**step for step in range(doublings))]):
        if gap(ends[1]) * direction >= 0:
            return np.asarray(value(scipy.optimize.brentq(gap, *ends, xtol=1e-13)))
    raise ArgumentError(f"No {unknown} gives a power of {numbers['power']} here.")
