import pytest

import rlike
from rlike import *
from rlike.language.evaluation import not_built
from rlike.language.evaluation.site import FUNCTIONS


@pytest.mark.parametrize(
    ("term", "advice"),
    [
        ("lag(x)", r"R's lag\(\).*shift\(1\)"),
        ("dplyr::lead(x, 2)", r"shift\(-1\)"),
        ('s(x, bs = "cr")', r"mgcv's s\(\).*ns\(.*pygam"),
        ("te(x, z)", "mgcv"),
        ('i(g, ref = "a")', "pyfixest"),
        ("rcs(x, 4)", r"ns\("),
        ("C(x)", r"factor\(x\)"),
        ("C(g, Sum)", "contr.sum"),
        ('C(g, Treatment("b"))', "relevel"),
        ("I(x |> log())", "no pipes"),
        ("x %>% log()", "no pipes"),
        ("I(u <- x)", "Assign in Python"),
        ("I(if (x > 1) 1 else 0)", "ifelse"),
        ("ave(x, g, FUN = function(v) v[1])", "Define the function in Python"),
        ("{x + 1}", r"I\(x \+ 1\)"),
        ("s(x, k = unknown)", "mgcv"),
    ],
)
def test_what_rlike_lacks_is_named_with_what_to_use(frame, term, advice):
    with pytest.raises(FormulaError, match=advice) as caught:
        lm(f"y ~ {term}", frame)
    assert "Did you mean" not in str(caught.value)


def test_the_users_own_function_comes_before_the_advice(frame):
    assert lm("y ~ s(x)", frame, env={"s": lambda x: x**2}).rank == 2


def test_nothing_in_the_tables_is_built():
    assert not not_built._IN_FORMULAS.keys() & FUNCTIONS.keys()
    assert not not_built._FUNCTIONS.keys() & set(rlike.__all__)


def test_a_missing_model_names_its_python_package():
    assert "pygam" in str(not_built.no_such_name("gam", rlike.__all__))
    assert "Did you mean 't_test'" in str(not_built.no_such_name("ttest", rlike.__all__))
