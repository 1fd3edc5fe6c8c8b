from rlike import *
from rlike.datasets import sleep as d


def test_masks_of_columns_are_spelled_as_in_r():
    result = t_test(d["extra"][d["extra"] > 1], d.extra[d.extra <= 1])
    assert "data:  d$extra[d$extra > 1] and d$extra[d$extra <= 1]" in str(result)
    fit = lm("extra ~ 1", d[d.extra > 0])
    assert str(fit.call) == "lm(formula = extra ~ 1, data = d[d.extra > 0])"


def test_text_assigned_to_a_column_is_not_shown():
    fit = lm("extra ~ 1", d.assign(note="private", w=2))
    assert "data = d.assign(note=..., w=2)" in str(fit.call)
