import numpy as np
import pandas as pd
import pytest

from rlike import FormulaError, as_formula, lm, summary, update
from rlike.language.formulas.terms import expand


@pytest.mark.parametrize(
    ("right", "labels"),
    [
        ("b:a + a + b", "a b b:a"),
        ("(a + b + c)^2 - a:c", "a b c a:b b:c"),
        ("(a + b)/c", "a b a:b:c"),
        ("a + b %in% (a + c)", "a a:b:c"),
        ("(a * b * c)^99 - a:b:c", "a b c a:b a:c b:c"),
        ("y + a + offset(b)", "a"),
    ],
)
def test_expansion(right, labels):
    assert expand(as_formula(f"y ~ {right}")).term_labels == labels.split()


def test_update_keeps_a_comparison_in_one_piece():
    assert str(update("y ~ (a > 1) + x", ". ~ . + z")) == "y ~ (a > 1) + x + z"


def test_thousands_of_written_terms():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3001))).add_prefix("x")
    fit = lm("x0 ~ " + " + ".join(data.columns[1:]), data)
    assert (fit.rank, len(fit.coefficients)) == (20, 3001)
    assert "(2981 not defined because of singularities)" in str(summary(fit))


@pytest.mark.parametrize(
    "right", [".^10", "(.^2):(.^2)", " * ".join(f"x{n}" for n in range(1, 30))]
)
def test_explosion_is_refused(right):
    with pytest.raises(FormulaError, match="5,000 columns"):
        lm(f"x0 ~ {right}", pd.DataFrame(np.ones((5, 41))).add_prefix("x"))


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("y ~ 2*x", r"I\(2 \* x\)"),
        ("y ~ 1/x", r"I\(1/x\)"),
        ("y ~ x^0.5", r"I\("),
        ("y ~ x + (1 | g)", "random effect"),
        ("y ~ x + Error(g)", "strata"),
        ("~ x", "no response"),
    ],
)
def test_what_is_not_a_linear_model_is_explained(frame, formula, advice):
    with pytest.raises(FormulaError, match=advice):
        lm(formula, frame)


def test_long_crossing_is_refused_before_any_product_is_made(monkeypatch):
    monkeypatch.delattr("rlike.language.formulas.terms.combine")
    with pytest.raises(FormulaError, match="too many terms"):
        expand(as_formula("y ~ " + " * ".join(f"z{n}" for n in range(30))))
