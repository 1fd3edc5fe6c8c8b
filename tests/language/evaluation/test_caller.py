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


def test_rlikes_names_and_quoted_arguments_are_spelled_as_in_r():
    fit = lm("extra ~ 1", model_frame("extra ~ group", d, subset="extra>0"))
    assert "data = model.frame(extra ~ group, d, subset = extra > 0))" in " ".join(
        str(fit.call).split()
    )
    table = AIC(lm("extra ~ 1", d, na_action=na_omit), lm(data=d, formula="extra ~ group"))
    assert list(table.index) == [
        "lm(extra ~ 1, d, na.action = na.omit)",
        "lm(data = d, formula = extra ~ group)",
    ]


def test_a_users_variable_keeps_its_name_though_rlike_has_it_too():
    model_frame = d
    assert str(lm("extra ~ 1", model_frame).call).endswith("data = model_frame)")
