import numpy as np
import pytest

from rlike import *
from rlike.datasets import housing, mtcars, veteran

SMALL, LARGE = lm("mpg ~ wt", mtcars), lm("mpg ~ wt + hp", mtcars)


def test_two_fits_side_by_side():
    lines = stargazer(SMALL, LARGE, type="text", title="Mileage").splitlines()
    assert [" ".join(line.split()) for line in lines[:1] + lines[4:]] == [
        "Mileage",
        "Dependent variable mpg mpg",
        "wt -5.344*** -3.878***",
        "(0.559) (0.633)",
        "hp -0.032***",
        "(0.009)",
        "Constant 37.285*** 37.227***",
        "(1.878) (1.599)",
        "Observations 32 32",
        "R2 0.753 0.827",
        "Adjusted R2 0.745 0.815",
        "Residual Std. Error 3.046 (df = 30) 2.593 (df = 29)",
        "F Statistic 91.375*** (df = 1; 30) 69.211*** (df = 2; 29)",
        "",
        "Note: *p<0.1; **p<0.05; ***p<0.01",
    ]


def test_robust_errors_in_every_form_give_one_table():
    errors = coeftest(LARGE, vcovHC)["Std. Error"]
    forms = [vcovHC, vcovHC(LARGE), errors, errors.iloc[::-1], np.sqrt(np.diag(vcovHC(LARGE)))]
    tables = {stargazer(SMALL, LARGE, type="text", se=[None, one]) for one in forms}
    assert len(tables) == 1
    assert f"({errors['wt']:.3f})" in tables.pop()
    with pytest.raises(ArgumentError, match="se names"):
        stargazer(SMALL, se=[errors])


@pytest.mark.parametrize(
    ("type", "escaped"),
    [("html", "&lt;a_&gt;"), ("markdown", r"&lt;a\_&gt;"), ("latex", r"\textless{}a\_")],
)
def test_text_stays_text(type, escaped, tmp_path):
    labels = dict.fromkeys(["title", "notes", "column_labels", "covariate_labels"], "<a_>")
    table = stargazer(SMALL, type=type, **labels, add_lines=[["<a_>", 1]], out=tmp_path / "t")
    assert table.count(escaped) == 5
    assert (tmp_path / "t").read_text("utf-8") == table + "\n"


def test_intervals_and_tiny_estimates():
    fit = lm("mpg ~ I(1e6 * wt)", mtcars)
    table = stargazer(fit, type="text", ci=True, single_row=True, omit="Const")
    assert "-5e-06*** (-6e-06, -4e-06)" in table
    assert "Constant" not in table


def row_labels(*fits, **options):
    lines = stargazer(
        *fits, type="markdown", keep_stat="n", single_row=True, **options
    ).splitlines()
    return ", ".join(line.split("|")[1].strip() for line in lines[3:-3])


CROSSED, OTHER = lm("mpg ~ wt * hp", mtcars), lm("mpg ~ qsec + wt + am", mtcars)


@pytest.mark.parametrize(
    ("options", "as_in_r"),
    [
        ({}, "qsec, wt, hp, wt:hp, am, Constant"),
        (dict(order=[3, 1]), "hp, qsec, wt, wt:hp, am, Constant"),
        (dict(order=["am", "hp"]), "am, hp, wt:hp, qsec, wt, Constant"),
        (dict(order="Constant"), "Constant, qsec, wt, hp, wt:hp, am"),
        (dict(order=[5, 2], omit="wt"), "am, qsec, hp, Constant"),
        (dict(order=[4, 3], keep=[1, 2]), "wt:hp, hp"),
        (dict(order=["am", "hp"], covariate_labels=["A", "B"]), "A, B, wt:hp, qsec, wt, Constant"),
        (dict(keep="hp", covariate_labels={"wt:hp": "Both"}), "hp, Both"),
    ],
)
def test_the_order_of_the_rows(options, as_in_r):
    assert row_labels(CROSSED, OTHER, **options) == as_in_r


def test_labels_that_could_go_on_other_rows_are_refused():
    with pytest.raises(ArgumentError, match=r"R would read it as \{'qsec': 'A'}"):
        stargazer(CROSSED, OTHER, covariate_labels=["A"])


def test_an_interaction_has_one_row_however_it_is_written():
    assert row_labels(CROSSED, lm("mpg ~ hp * wt", mtcars), keep="hp:wt") == "wt:hp"


def test_two_coefficients_of_one_name_have_a_row_each():
    fit = lm("mpg ~ Q1 + Q12", mtcars.assign(Q1=factor(mtcars.vs + 1), Q12=mtcars.wt))
    assert row_labels(fit) == "Q12 (of Q1), Q12, Constant"
    assert all(f"{one:.3f}" in stargazer(fit, se=vcovHC) for one in coef(fit))
    with pytest.raises(ArgumentError, match="se names"):
        stargazer(fit, se=[{"Q12": 1.0}])


def test_any_mix_of_models():
    cox = coxph("Surv(time, status) ~ karno", veteran)
    weibull = survreg("Surv(time, status) ~ karno", veteran)
    curve = nls("time ~ a * exp(b * karno)", veteran, start=dict(a=20, b=0.03))
    table = stargazer(cox, weibull, curve, type="markdown", single_row=True)
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:-2]]
    rows = {label: own for label, *own in cells}
    assert list(rows)[2:7] == ["karno", "a", "b", "Constant", "Log(scale)"]
    assert rows["Observations"] == ["137"] * 3 and rows["Events"][0] == "128"
    assert rows["Log Likelihood"] == [f"{logLik(one):.3f}" for one in (cox, weibull, curve)]
    assert "*" in rows["b"][2] and "*" not in rows["Log(scale)"][1]
    assert "Observations" not in stargazer(cox, keep_stat="events")


def test_classes_get_columns_and_thresholds_get_no_stars():
    ordinal, plain = (one("Sat ~ Cont", housing, weights="Freq") for one in (polr, multinom))
    table = stargazer(ordinal, plain, type="text", single_row=True, keep_stat="ll", digits=2)
    assert [" ".join(line.split()) for line in table.splitlines()[2:-2]] == [
        "Dependent variable Sat Sat Sat",
        "Medium High",
        "Model polr multinom",
        "ContHigh 0.17* (0.09) 0.26** (0.13) 0.22* (0.12)",
        "Constant -0.39*** (0.10) 0.04 (0.09)",
        "Low|Medium -0.58 (0.07)",
        "Medium|High 0.51 (0.07)",
        "Log Likelihood -1,822.80 -1,821.88",
    ]
