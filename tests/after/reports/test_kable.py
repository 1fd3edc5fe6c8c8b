import pandas as pd
import pytest

from rlike import *
from rlike.datasets import cars


@pytest.mark.parametrize(
    ("format", "escaped"),
    [
        ("pipe", r"\[a\]\|&lt;b&gt;&amp;\_\*\$%\\"),
        ("html", "[a]|&lt;b&gt;&amp;_*$%\\"),
        ("latex", r"{[}a{]}\textbar{}\textless{}b\textgreater{}\&\_{*}\$\%\textbackslash{}"),
        ("rst", r"[a]\|<b>&\_\*$%\\"),
    ],
)
def test_text_stays_text_in_titles_labels_and_cells(format, escaped):
    label = "[a]|<b>&_*$%\\"
    assert kable(data_frame({label: [label]}, row_names=[label]), format).count(escaped) == 3


def test_anova_has_blanks_and_digits_go_by_column():
    assert kable(anova(lm("dist ~ speed", cars)), digits=[0, 0, 1, 2, 3]).splitlines() == [
        "|           |   Df |   Sum Sq |   Mean Sq |   F value |   Pr(>F) |",
        "|:----------|-----:|---------:|----------:|----------:|---------:|",
        "| speed     |    1 |    21185 |   21185.5 |     89.57 |   <0.001 |",
        "| Residuals |   48 |    11354 |     236.5 |           |          |",
    ]


def test_every_kind_of_result_becomes_a_table():
    fit = lm("dist ~ speed", cars)
    results = {
        "Estimate": summary(fit),
        "std.error": fit,
        "speed": coef(fit),
        "Median": summary(cars),
        "p.value": bptest(fit),
    }
    for word, result in results.items():
        assert word in kable(result)
        assert 'mathjax_ignore"><table>' in kable(result)._repr_html_()
    with pytest.raises(ArgumentError, match="format must be"):
        kable(fit, "word")


@pytest.mark.parametrize("kind", [str, "category"])
def test_a_backslash_stays_one_backslash(kind):
    table = kable(data_frame(path=["C:\\d", "a\nb"]).astype(kind), "html")
    assert "C:\\d" in table and "\\\\" not in table and "a b" in table


@pytest.mark.parametrize("name", ["p.value", "adj.p.value", "p adj", "Pr(>|t|)", "p", "P_value"])
def test_a_tiny_p_value_is_never_zero(name):
    table = kable(data_frame({name: [0.0, 3e-20, 0.25], "hp": [0.0, 1e-9, 1]}), "simple", 4)
    assert table.split()[-6:] == ["<0.0001", "0", "<0.0001", "0", "0.2500", "1"]


def test_caption_and_alignment():
    table = data_frame(a=["*x*"], b=[1.5])
    assert kable(table, align="rc", caption="1 < 2_").splitlines() == [
        r"Table: 1 < 2\_",
        "",
        "|     a |  b  |",
        "|------:|:---:|",
        r"| \*x\* | 1.5 |",
    ]
    assert "<caption>&lt;b&gt;</caption>" in kable(table, "html", caption="<b>")
    assert r"\caption{5\%}" in kable(table, "latex", caption="5%")
    with pytest.raises(ArgumentError, match="align"):
        kable(table, align="lrl")


def test_text_among_numbers_stays_as_it_is():
    table = cars[:3].assign(mixed=["a\\b", 3, None])[["mixed"]]
    assert kable(table, "simple").splitlines()[2:] == ["a\\b", "3", "NA"]


@pytest.mark.parametrize("text", ["<b", "</p>", "<!-- a", "<?x", "<1@a.org>", "<0.1 <img src=x>"])
def test_nothing_that_could_open_a_tag_reaches_markdown(text):
    assert "<" not in kable(data_frame(a=[text]))


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_options_with_labels_go_to_their_columns(form):
    table = data_frame(a=[1.234], b=[5.678])
    found = kable(table, digits=form(dict(b=0, a=2)), col_names=form(dict(b="B")))
    assert found == kable(table, digits=[2, 0], col_names=["a", "B"])
    with pytest.raises(ArgumentError, match="digits names 'c'"):
        kable(table, digits=form(dict(c=1)))
