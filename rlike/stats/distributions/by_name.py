"""The d, p and q functions by their names: in an argument, or as in `qlogis(share) ~ x`."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from rlike.language.evaluation.site import FUNCTIONS, Site
from rlike.language.functions.operators import elementwise
from rlike.language.values.kinds import Value
from rlike.stats.distributions import continuous, discrete, normal_theory

_FLAGS = ("log", "lower_tail", "log_p")
BY_NAME = {
    name: function
    for module in (discrete, continuous, normal_theory)
    for name, function in vars(module).items()
    if name[0] in "dpq" and getattr(function, "__module__", None) == module.__name__
}


class _InFormula:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @property
    def __signature__(self) -> inspect.Signature:
        site = inspect.Parameter("site", inspect.Parameter.POSITIONAL_ONLY)
        return inspect.Signature([site, *inspect.signature(self._function).parameters.values()])

    def __call__(self, site: Site, **given: Value) -> Value:
        given = {name: value for name, value in given.items() if value is not None}
        flags = {name: bool(site.number(given.pop(name))) for name in _FLAGS if name in given}

        def of_arrays(*arrays: np.ndarray) -> np.ndarray:
            named = dict(zip(given, np.broadcast_arrays(*arrays), strict=True))
            return np.asarray(self._function(**named, **flags))

        return elementwise(site, of_arrays, *given.values())


FUNCTIONS.update((name, _InFormula(function)) for name, function in BY_NAME.items())
