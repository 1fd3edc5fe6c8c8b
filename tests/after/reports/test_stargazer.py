import numpy as np
import pytest

from rlike import *
from rlike.datasets import mtcars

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
    with pytest.raises(ArgumentError, match="se needs one error"):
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
