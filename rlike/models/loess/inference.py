"""After a local regression: predictions with their errors, and comparisons of fits."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.after.hypotheses.nested import anova, check_comparable, nested_test
from rlike.after.prediction.curves import curve_predictions, unnamed
from rlike.after.prediction.predict import predict
from rlike.dispatch import method
from rlike.engine.rows.opening import is_lazy
from rlike.errors import ArgumentError, choose
from rlike.language.formulas.syntax import Name, names_in
from rlike.language.values.user_table import is_table
from rlike.models.loess.model import LoessModel
from rlike.printing.numbers import round_decimals
from rlike.results.tables import AnovaTable


@method(predict, LoessModel)
def _predict(
    fit: LoessModel,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    level: float = 0.95,
    type: str = "response",
    weights: Any = None,
) -> Any:
    is_bare = not (newdata is None or is_lazy(newdata) or is_table(newdata))
    table = _as_table(fit, newdata) if is_bare else newdata
    found = curve_predictions(fit, table, se_fit, interval, level, type, weights)
    # R also drops the names of exactly two rows, if they only count from 1.
    is_pair = isinstance(newdata, pd.DataFrame) and newdata.index.identical(pd.RangeIndex(1, 3))
    return unnamed(found) if is_bare or is_pair or (newdata is None and not se_fit) else found


def _as_table(fit: LoessModel, values: Any) -> dict[str, Any]:
    """A vector, or a matrix with a column for each predictor."""
    nodes = [fit.terms.variables[label] for label in fit.terms.predictors]
    columns = list(np.asarray(values).T) if np.ndim(values) == 2 else [values]
    names = [node.name for node in nodes if isinstance(node, Name)]
    if not len(columns) == len(names) == len(nodes):
        needed = ", ".join(dict.fromkeys(name for node in nodes for name in names_in(node)))
        raise ArgumentError(f"newdata must be a frame, with the columns {needed}.")
    return {name: one if np.ndim(one) else [one] for name, one in zip(names, columns, strict=True)}


class LoessComparison(AnovaTable):
    """R prints the rows as those of a matrix without names."""

    def _test_lines(self, names: list[str], columns: list[list[float]]) -> list[str]:
        shown = AnovaTable(self.set_axis([f"[{one},]" for one in self.index]))
        return shown._test_lines(names, columns)


@method(anova, LoessModel)
def _anova(first: LoessModel, *others: LoessModel, test: str = "F") -> AnovaTable:
    """The approximate F test of Cleveland and Devlin (1988)."""
    choose("test", test, ("F",))
    if not others:
        raise ArgumentError("A smooth has no terms to test. Compare two fits, as in anova(m1, m2).")
    check_comparable(models := [first, *others], "anova")
    enp, one, two, scales = np.array([(m.enp, m.one_delta, m.two_delta, m.s) for m in models]).T
    rss, largest = scales**2 * one, models[int(enp.argmax())]
    gained, first_gap, second_gap = (np.abs(np.diff(x, prepend=np.nan)) for x in (rss, one, two))
    with np.errstate(all="ignore"):
        df = first_gap**2 / second_gap
        tests = nested_test(gained / first_gap * df, df, largest.s**2, largest.test_df)
    calls = [model.call.one_line() for model in models]
    heading = [f"Model {place}: {call}" for place, call in enumerate(calls, start=1)]
    heading += ["", f"Analysis of Variance:   denominator df {round(largest.test_df, 2):g}", ""]
    columns = {"ENP": round_decimals(enp, 2), "RSS": rss, "F-value": tests[0], "Pr(>F)": tests[1]}
    return LoessComparison.of(heading, range(1, len(models) + 1), columns, models=calls)
