"""The self-starting models as plain functions, in Python and in any formula."""

from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rlike.language.derivatives import Expression
from rlike.language.evaluation.site import FUNCTIONS, Site
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call
from rlike.language.functions.operators import elementwise
from rlike.language.values.kinds import Value, numbers
from rlike.language.values.row_labels import in_order_of
from rlike.models.nls.self_starts import SELF_STARTS
from rlike.results.bare import on_rows_of
from rlike.results.base import Statistic
from rlike.stats.describe.shared_functions import outside_site

Numbers: TypeAlias = Statistic | np.ndarray | pd.Series


@cache
def _expression(name: str) -> Expression:
    """The model with every argument treated as a parameter, which here may be a whole column."""
    model = SELF_STARTS[name]
    places = {one: place for place, one in enumerate((*model.inputs, *model.parameters))}
    return Expression(model.expression, places, FUNCTIONS.__getitem__)


def _evaluated(name: str, site: Site, *values: Value) -> Value:
    expression = _expression(name)
    constants = [float(deparse(one.node)) for one in expression.inputs]
    return elementwise(site, lambda *arrays: expression.value(arrays, constants), *values)


def _in_formula(name: str, site: Site, *_: Value) -> Value:
    assert isinstance(site.node, Call)
    nodes, operands = SELF_STARTS[name].arguments(site.node), dict(site.operands)
    return _evaluated(name, site, *map(operands.__getitem__, nodes.values()))


FUNCTIONS.update({name: partial(_in_formula, name) for name in SELF_STARTS})


def _in_python(name: str, *arguments: Any) -> Numbers:
    """Evaluate a model. The result takes its labels from the longest argument."""
    longest = max(arguments, key=lambda one: (np.size(one), isinstance(one, pd.Series)))
    ordered = [in_order_of(longest, one) if np.size(one) > 1 else one for one in arguments]
    site, values = outside_site(name, dict(zip(_expression(name).places, ordered, strict=True)))
    with np.errstate(all="ignore"):
        result = _evaluated(
            name, site, *(values.get(one, np.array([np.nan])) for one in _expression(name).places)
        )
    if not any(map(np.ndim, arguments)):
        return Statistic(numbers(result)[0])
    return on_rows_of(longest, result)


def SSmicmen(input: Any, Vm: Any, K: Any) -> Numbers:
    """Michaelis-Menten kinetics, Vm * input/(K + input).

    >>> SSmicmen([1, 2], 10, 1)
    [1] 5.000000 6.666667
    """
    return _in_python("SSmicmen", input, Vm, K)


def SSlogis(input: Any, Asym: Any, xmid: Any, scal: Any) -> Numbers:
    """The logistic curve, Asym/(1 + exp((xmid - input)/scal)).

    >>> SSlogis([1, 2], 2, 1, 1)
    [1] 1.000000 1.462117
    """
    return _in_python("SSlogis", input, Asym, xmid, scal)


def SSfpl(input: Any, A: Any, B: Any, xmid: Any, scal: Any) -> Numbers:
    """The four-parameter logistic, A + (B - A)/(1 + exp((xmid - input)/scal)).

    >>> SSfpl([1, 2], 1, 3, 1, 1)
    [1] 2.000000 2.462117
    """
    return _in_python("SSfpl", input, A, B, xmid, scal)


def SSgompertz(x: Any, Asym: Any, b2: Any, b3: Any) -> Numbers:
    """Gompertz growth, Asym * exp(-b2 * b3^x).

    >>> SSgompertz([1, 2], 10, 2, 0.5)
    [1] 3.678794 6.065307
    """
    return _in_python("SSgompertz", x, Asym, b2, b3)


def SSweibull(x: Any, Asym: Any, Drop: Any, lrc: Any, pwr: Any) -> Numbers:
    """Weibull growth, Asym - Drop * exp(-exp(lrc) * x^pwr).

    >>> SSweibull([1, 2], 10, 8, -1, 2)
    [1] 4.462395 8.163386
    """
    return _in_python("SSweibull", x, Asym, Drop, lrc, pwr)


def SSasymp(input: Any, Asym: Any, R0: Any, lrc: Any) -> Numbers:
    """A rise or fall to an asymptote, Asym + (R0 - Asym) * exp(-exp(lrc) * input).

    >>> SSasymp([0, 1], 10, 2, 0)
    [1] 2.000000 7.056964
    """
    return _in_python("SSasymp", input, Asym, R0, lrc)


def SSasympOff(input: Any, Asym: Any, lrc: Any, c0: Any) -> Numbers:
    """The asymptotic curve that is 0 at c0, Asym * (1 - exp(-exp(lrc) * (input - c0))).

    >>> SSasympOff([2, 3], 10, 0, 1)
    [1] 6.321206 8.646647
    """
    return _in_python("SSasympOff", input, Asym, lrc, c0)


def SSasympOrig(input: Any, Asym: Any, lrc: Any) -> Numbers:
    """The asymptotic curve through the origin, Asym * (1 - exp(-exp(lrc) * input)).

    >>> SSasympOrig([1, 2], 10, 0)
    [1] 6.321206 8.646647
    """
    return _in_python("SSasympOrig", input, Asym, lrc)


def SSbiexp(input: Any, A1: Any, lrc1: Any, A2: Any, lrc2: Any) -> Numbers:
    """Two exponentials, A1 * exp(-exp(lrc1) * input) + A2 * exp(-exp(lrc2) * input).

    >>> SSbiexp([0, 1], 3, 1, 1, -1)
    [1] 4.0000000 0.8901647
    """
    return _in_python("SSbiexp", input, A1, lrc1, A2, lrc2)


def SSfol(Dose: Any, input: Any, lKe: Any, lKa: Any, lCl: Any) -> Numbers:
    """One compartment, by the logs of its rates of elimination and absorption, and of clearance.

    >>> SSfol(4, [1, 2], -2.5, 0.5, -3)
    [1] 5.058865 5.632992
    """
    return _in_python("SSfol", Dose, input, lKe, lKa, lCl)
