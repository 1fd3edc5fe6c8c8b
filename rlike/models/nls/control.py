"""When the search of `nls` stops."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rlike.arguments.matching import parameters_of
from rlike.errors import ArgumentError
from rlike.results.base import Fields, Statistic


class NlsControl(NamedTuple):
    maxiter: int = 1000
    tol: float = 1e-5
    minFactor: float = 1 / 1024
    printEval: bool = False
    warnOnly: bool = False
    scaleOffset: float = 0.0
    nDcentral: bool = True


def nls_control(
    maxiter: int = 1000,
    tol: float = 1e-5,
    minFactor: float = 1 / 1024,
    printEval: bool = False,
    warnOnly: bool = False,
    scaleOffset: float = 0,
    nDcentral: bool = True,
) -> Fields:
    """When `nls` has converged, and when it gives up.

    A fit has converged once its relative offset is below `tol`, and is then refined as far as
    rounding allows. Each method of search gets `maxiter` iterations, and Gauss-Newton halves a
    step down to `minFactor`. `warnOnly=True` returns a fit that has not converged, with a warning.
    `scaleOffset` is added to the residual standard error in the offset, and `printEval=True`
    prints each iteration. Numerical derivatives are always central, so `nDcentral` must be True.

    >>> nls_control(maxiter=200).maxiter
    200
    """
    if maxiter < 0 or not scaleOffset >= 0 or not tol > 0 or not 0 < minFactor <= 1:
        raise ArgumentError(
            "maxiter and scaleOffset must be 0 or more, tol above 0, and minFactor above 0 and at "
            f"most 1, not {maxiter}, {scaleOffset}, {tol} and {minFactor}."
        )
    if not nDcentral:
        raise ArgumentError("Derivatives are exact, or else central. Leave nDcentral out.")
    numbers = map(Statistic, (tol, minFactor, scaleOffset))
    given = NlsControl(maxiter, next(numbers), next(numbers), printEval, warnOnly, next(numbers))
    return Fields(given._asdict())


def read_control(given: Mapping[str, Any] | None) -> NlsControl:
    if given is None:
        return NlsControl()
    return NlsControl(**nls_control(**parameters_of(nls_control).matched((), dict(given))[1]))
