"""Harrell's concordance: how often a model puts two subjects in the right order."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, FormulaError
from rlike.fits.by_row import linear_predictor
from rlike.fits.fit import Fit
from rlike.fits.specification import ModelCall, ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.grammar import Grammar
from rlike.language.formulas.syntax import Call
from rlike.language.formulas.terms import Formula
from rlike.language.values.user_table import UserTable
from rlike.models.survival.columns import columns_of
from rlike.models.survival.cox.model import CoxModel
from rlike.models.survival.grammar import (
    SPECIALS,
    CensoredTimes,
    strata_labels,
    with_cluster_argument,
)
from rlike.models.survival.parametric.model import ParametricModel
from rlike.models.survival.risk.clusters import cluster_label
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.life_table import LifeTable
from rlike.models.survival.risk.lifetimes import Lifetimes
from rlike.models.survival.risk.pairs import KINDS, Pairs, count_pairs
from rlike.models.survival.risk.risk_sets import RiskRows, Slots
from rlike.printing.numbers import format_number, round_decimals
from rlike.results.base import Record, Statistic
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings

_MOST_STRATA = 10  # With more strata than this, R shows only the total counts.


@dataclass(frozen=True, repr=False, eq=False)
class Concordance(Record):
    """The share of comparable pairs that are in the right order, its variance, and the counts."""

    call: ModelCall
    n: int
    concordance: Statistic
    var: Statistic
    count: Any

    description: ClassVar[str] = "a concordance"
    _fields = ("concordance", "count", "n", "var", "call")

    @classmethod
    def of(
        cls, call: ModelCall, n: int, strata: Groups, pairs: Pairs, variance: float
    ) -> "Concordance":
        count: Any = Vector(pairs.counts.sum(axis=0), labels(KINDS))
        if 1 < len(strata) <= _MOST_STRATA:
            count = Table(pairs.counts, labels(strata.levels()), labels(KINDS))
        return cls(call, n, Statistic(pairs.concordance), Statistic(variance), count)

    def _lines(self) -> list[str]:
        digits = settings.fewer_digits(3)
        value, error = (
            format_number(one, digits) for one in (self.concordance, math.sqrt(self.var))
        )
        counts = self.count * 0 + round_decimals(self.count.to_numpy(), 2)
        return [
            "Call:",
            str(self.call),
            "",
            f"n= {self.n} ",
            f"Concordance= {value} se= {error}",
            str(counts),
        ]


def concordance(
    object: Fit | str | Formula,
    data: Any = None,
    *,
    newdata: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    cluster: Any = None,
    reverse: bool = False,
    env: Mapping[str, Any] | None = None,
) -> Concordance:
    """The concordance of a fit from `coxph` or `survreg`, on its own rows or on `newdata`.

    A formula such as "Surv(time, status) ~ score" takes a high score to mean a long life, or with
    `reverse` a short one. Pairs are compared only within `strata()`.

    >>> concordance(coxph("Surv(time, status) ~ age + sex", data=lung)).concordance
    [1] 0.602853
    """
    caller = Caller(concordance, env)
    options = {"weights": weights, "subset": subset, "na_action": na_action, "cluster": cluster}
    if not isinstance(object, Fit):
        if newdata is not None:
            raise ArgumentError("newdata= is for a fit. With a formula, give data=.")
        return fit_call(_OF_FORMULA, caller, object, data, **options, reverse=reverse)  # type: ignore[no-any-return]
    if not isinstance(object, CoxModel | ParametricModel):
        raise ArgumentError(f"concordance() takes a survival model, not {object.description}.")
    if reverse or any(one is not None for one in (data, *options.values())):
        raise ArgumentError("With a fit, concordance() takes only newdata=, and one fit at a time.")
    is_cox = isinstance(object, CoxModel)
    written = {"object": caller.written("object", object)}
    if newdata is not None:
        written["newdata"] = caller.written("newdata", newdata)
    name = "concordance.coxph" if is_cox else "concordance.survreg"
    call = ModelCall(Call(name, tuple(written.values()), tuple(written)))
    strata = object.layout.strata if isinstance(object, CoxModel) else Groups((), ())
    if isinstance(object, CoxModel) and newdata is None:
        return Concordance.of(call, object.n, strata, *object.pairs)
    if newdata is None:
        matrix, label = object.source.in_memory("concordance()"), cluster_label(object.source)
    else:
        further = str(object.terms.response), *strata.names
        matrix, label = object.recipe.matrix(UserTable(newdata, "newdata"), further), None
    risk = linear_predictor(object.on_columns().values, matrix) * (1 if is_cox else -1)
    return _of_rows(call, matrix, strata, risk, label)


def _of_rows(
    call: ModelCall, matrix: DesignMatrix, strata: Groups, risk: np.ndarray, label: str | None
) -> Concordance:
    lifetimes = Lifetimes.of(matrix.frame, strata)
    table = LifeTable.of(lifetimes).with_events(matrix.frame.terms).with_ties()
    pairs = count_pairs(RiskRows.of(Slots.of(table, False), lifetimes, risk[None], None), risk)
    variance = pairs.variance(None if label is None else matrix.variable(label))
    return Concordance.of(
        call,
        len(matrix),
        strata if len(pairs.counts) == len(strata) else Groups((), ()),
        pairs,
        variance,
    )


def _of_formula(specification: Specification, source: RowSource) -> Concordance:
    matrix = source.in_memory("concordance()")
    if matrix.design.width != 2 or matrix.design.terms.offsets:
        raise FormulaError('concordance() takes one numeric score: "Surv(time, status) ~ score".')
    risk = columns_of(matrix, matrix.design)[0] * (1 if specification.options["reverse"] else -1)
    strata, node = (
        Groups.on_rows(source, strata_labels(matrix.design.terms)),
        specification.call.node,
    )
    call = ModelCall(Call(node.function, node.arguments, ("object", *node.keywords[1:])))
    return _of_rows(call, matrix, strata, risk, cluster_label(source))


_OF_FORMULA = ModelKind(
    "concordance.formula",
    ("formula", "data", "weights", "subset", "na.action", "cluster", "reverse"),
    _of_formula,
    {"reverse": False},
    Grammar(SPECIALS, ("cluster",), implies_intercept=True),
    response=CensoredTimes(),
    prepare=with_cluster_argument,
)
