import pickle

import numpy as np
import pytest

from rlike.errors import FormulaError
from rlike.language.derivatives import Expression
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.formulas.parse import parse
from rlike.language.values.user_table import UserTable

X = np.array([0.15, 0.4, 0.55, 0.9])
UNARY = (
    "abs sqrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh dnorm pnorm "
    "plogis sign I"
)


def evaluated(text, columns):
    return Evaluator.on(UserTable(columns), {})(parse(text))


def differentiated(text, point, x=X, places=None, **functions):
    expression = Expression(parse(text), places or {"a": 0, "b": 1}, functions.__getitem__)
    evaluate = Evaluator.on(UserTable({"x": x}), {})
    inputs = [one.prepared(evaluate(one.node), len(x), False) for one in expression.inputs]
    gradient = np.empty((len(point), len(x)))
    with np.errstate(all="ignore"):
        value = expression.gradient(np.array(point, float), inputs, gradient, careful=True)
    return expression, value, gradient


@pytest.mark.parametrize(
    "text",
    [
        *(f"b * {name}(a * x)" for name in UNARY.split()),
        *("a + b - x", "-a * +b / x", "x/a/b", "a^b^x", "(a * x)^b", "(5 * a * x) %% b"),
        *("pmax(a * x, b - 1)", "pmin(a * x, b - 1)", "ifelse(x < a & !(x > b), a * x, b^2)"),
        *("(x > a) * b + (x <= a) * a", "exp(a * x) / (1 + exp(a * x)) + b"),
    ],
)
def test_each_rule_agrees_with_the_evaluator_and_its_differences(text):
    expression, value, gradient = differentiated(text, [0.7, 1.3])
    assert not expression.numerical

    def at(a, b):
        return evaluated(text, {"x": X, "a": np.full(4, a), "b": np.full(4, b)})

    np.testing.assert_allclose(value, at(0.7, 1.3), 1e-14)
    slopes = at(0.7 + 1e-6, 1.3) - at(0.7 - 1e-6, 1.3), at(0.7, 1.3 + 1e-6) - at(0.7, 1.3 - 1e-6)
    np.testing.assert_allclose(gradient, np.array(slopes) / 2e-6, 1e-7, 1e-9)


def test_gamma_has_the_digamma_function_for_its_slope():
    _, value, gradient = differentiated("gamma(a) + lgamma(b)", [1, 1])
    assert value == 1
    np.testing.assert_allclose(gradient, -np.euler_gamma, 1e-14)


@pytest.mark.parametrize(
    "text", ["1/(1 + (x/a)^b)", "1/(1 + (a/x)^b)", "1/(1 + exp(b * (log(a) - log(x))))"]
)
@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_a_dose_of_zero_has_slopes_of_zero(text, power):
    gradient = differentiated(text, [2, power], np.array([0.0, 1.0]))[2]
    assert (gradient[:, 0] == 0).all() and gradient[:, 1].all()


@pytest.mark.parametrize("a", [0, 1e-13, 0.5, 2000.5])
def test_numerical_derivatives_suit_their_step_to_the_function(a):
    x = X + round(a)
    expression, value, gradient = differentiated(
        "b * f(x, at = a)", [a, 2], x, f=lambda x, at: np.tanh(x - at)
    )
    assert expression.numerical == {"a"}
    np.testing.assert_allclose(gradient, [-2 / np.cosh(x - a) ** 2, value / 2], 1e-7)


def test_a_function_may_mix_the_rows():
    gradient = differentiated("cumsum(exp(a * x)) + b", [1, 0])[2]
    np.testing.assert_allclose(gradient[0], np.cumsum(X * np.exp(X)), 1e-8)


def test_an_indexed_parameter_has_a_slope_for_each_value():
    places, x = {"a": slice(0, 2)}, np.array([2.0, 1.0, 2.0])
    _, value, gradient = differentiated("a[x] * x + a[1]", [10, 20], x, places)
    assert value.tolist() == [50, 20, 50] and gradient.tolist() == [[1, 2, 1], [2, 0, 2]]
    with pytest.raises(FormulaError, match="a has several values"):
        differentiated("a * x", [1, 2], x, places)


@pytest.mark.parametrize(
    ("text", "linear"),
    [("a + b * x", "ab"), ("a * b * x", "a"), ("exp(a * x) * b", "b"), ("x/a + b^2", "")],
)
def test_linear_parameters(text, linear):
    assert differentiated(text, [1, 1])[0].linear_parameters() == list(linear)


def test_a_pickle_carries_a_lambda():
    expression = differentiated("f(a) + b", [1, 1], f=lambda a: 3 * a)[0]
    assert pickle.loads(pickle.dumps(expression)).value(np.array([2.0, 1.0]), []) == 7
