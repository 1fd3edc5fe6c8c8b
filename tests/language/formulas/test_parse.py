import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlike import FormulaError, RlikeError, as_formula, lm, options
from rlike.datasets import iris
from rlike.language.formulas.deparse import deparse, deparse_lines
from rlike.language.formulas.parse import parse

OPERATORS = ["+", "-", "*", "/", ":", "^", "%in%", "&", "<", "=="]
PIECES = "x y.1 `a b` . 0 1 2 2.50 1e-3 3L 'a' TRUE NA f( c( ) ( ] [ [[ , = $ ** %% ~ ! | if"
SOUP = st.lists(
    st.sampled_from([*PIECES.split(), *OPERATORS, "`", '"', "\\", " ", "\n"]), max_size=12
).map("".join)
LEAVES = [
    "Sepal.Width",
    "Species",
    "0",
    "1",
    "2",
    "-1",
    "1e300",
    "'setosa'",
    "NA",
    "NULL",
    "TRUE",
    "c(1, 3)",
    "(1:150)",
]
FUNCTIONS = """log round signif pmin ifelse is.na c mean sd median quantile as.numeric
factor ordered relevel interaction cut C scale poly ns bs offset cbind seq as.Date
as.character contr.sum resid I length"""
EXPRESSIONS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(OPERATORS), inner),
        st.builds(
            "{}({})".format,
            st.sampled_from(FUNCTIONS.split()),
            st.lists(inner, max_size=3).map(", ".join),
        ),
        st.builds("{}[{}]".format, inner, inner),
    ),
    max_leaves=5,
)


@settings(max_examples=500)
@given(st.one_of(st.text(), SOUP, EXPRESSIONS))
def test_any_text_parses_stably_or_raises_our_error(source):
    try:
        tree = parse(source)
    except FormulaError:
        return
    assert parse(deparse(tree)) == tree
    assert parse("\n".join(deparse_lines(tree, 5))) == tree


@pytest.mark.filterwarnings("ignore::rlike.RlikeWarning")
@settings(max_examples=500)
@given(EXPRESSIONS)
def test_any_term_fits_or_raises_our_error(term):
    with contextlib.suppress(RlikeError):
        assert "Call:" in str(lm(f"Sepal.Length ~ {term}", iris))


def test_syntax_error_underlines_the_place():
    with pytest.raises(FormulaError) as caught:
        as_formula("y ~ x + * z")
    assert str(caught.value).splitlines()[1:] == ["    y ~ x + * z", "            ^"]


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("y ~ stop dist", "backticks"),
        ("y ~ I(a and b)", "&"),
        ("y ~ log(x", "ends"),
        ("y = x", "=="),
        ("y + x", "one ~"),
        ("y ~ I(1 < x < 2)", "chain"),
    ],
)
def test_syntax_error_says_what_to_do(source, advice):
    with pytest.raises(FormulaError, match=advice):
        as_formula(source)


@pytest.mark.parametrize(
    "deep",
    [
        "(" * 5000 + "x" + ")" * 5000,
        "-" * 5000 + "x",
        "x" + "^2" * 5000,
        "x" + "$a" * 5000,
        "f(" * 5000,
    ],
    ids=range(5),
)
def test_absurd_depth_is_refused(deep):
    with pytest.raises(FormulaError, match="nested more than 50"):
        as_formula(f"y ~ {deep}")


def test_deepest_formula_still_fits(frame):
    assert lm("y ~ " + "abs(1 + 2 * " * 48 + "x" + ")" * 48, frame).rank >= 1


def test_numbers_are_spelled_by_scipen():
    assert str(as_formula("y ~ I(x/100000)")) == "y ~ I(x/1e+05)"
    with options(scipen=99):
        assert str(as_formula("y ~ I(x/100000)")) == "y ~ I(x/100000)"
