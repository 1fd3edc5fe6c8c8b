"""Type II and type III tests of terms, as in the R package car."""

import numpy as np

from rlike.design.design import INTERCEPT
from rlike.errors import ArgumentError, choose
from rlike.inference.submodels import Columnwise, keyed
from rlike.models.anova import f_tests, response_lines
from rlike.models.fit import LinearModel, require_single
from rlike.results.tables import AnovaTable


def Anova(
    mod: LinearModel, type: str | int = "II", *, singular_ok: bool | None = None
) -> AnovaTable:
    """Test each term after all others (type III), or after all that do not contain it (type II).

    Type III tests depend on the contrasts, and refuse aliased coefficients unless `singular_ok`.

    >>> Anova(lm("mpg ~ wt + hp", data=mtcars))["Sum Sq"]
    [1] 252.62656  83.27418 195.04775
    """
    fit = require_single(mod, "Anova")
    kind = {"2": "II", "3": "III"}.get(str(type)) or choose("type", type, ("II", "III"))
    if not fit.df_residual:
        raise ArgumentError(
            "The model has no residual degrees of freedom, so nothing can be tested."
        )
    kind = kind if fit.terms.terms else "III"
    if not (kind == "II" if singular_ok is None else singular_ok):
        fit.refuse_aliasing("Anova")
    model, labels = Columnwise.of(fit), keyed(fit.terms)
    if kind == "III" and fit.design.intercept:
        labels = {frozenset[str](): INTERCEPT} | labels
    sums, df = [], []
    for term in labels:
        before = [
            one for one in model.columns if not (one >= term if kind == "II" else one == term)
        ]
        solution = model.solve([*before, term])
        effects = solution.effects[
            solution.kept >= len(solution.norms) - len(model.columns[term]), 0
        ]
        sums.append(effects @ effects if len(effects) else np.nan)
        df.append(len(effects))
    statistics, p_values = f_tests([*sums, 0], [*df, 0], fit.variance, fit.df_residual)
    columns = {
        "Sum Sq": [*sums, fit.rss],
        "Df": [*df, fit.df_residual],
        "F value": statistics,
        "Pr(>F)": p_values,
    }
    heading = [f"Anova Table (Type {kind} tests)", "", *response_lines(fit)]
    return AnovaTable.of(heading, [*labels.values(), "Residuals"], columns)
