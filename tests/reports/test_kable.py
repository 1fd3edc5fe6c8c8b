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
        "|           |   Df |   Sum Sq |   Mean Sq |   F value |   Pr(&gt;F) |",
        "|:----------|-----:|---------:|----------:|----------:|------------:|",
        "| speed     |    1 |    21185 |   21185.5 |     89.57 |           0 |",
        "| Residuals |   48 |    11354 |     236.5 |           |             |",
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
