"""Each function that follows a fit gives the right answer, or refuses by name."""

import contextlib
import inspect
import io
import warnings

import pytest

import rlike
from tests.conformance.answers import CHECKS
from tests.conformance.models import MODELS, fitted_model
from tests.conformance.table import PAGE, follows, rewritten


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("function", CHECKS)
def test_the_answer_is_right_or_refused_as_the_manual_says(function, model):
    if model == "toy":
        assert follows(function, model) or function not in ("predict", "confint", "step", "vcovCL")
        return
    lines = [line.split("|") for line in PAGE.read_text("utf-8").splitlines()]
    rows = {
        cells[1].strip(" `"): [one.strip(" `") for one in cells] for cells in lines if cells[2:]
    }
    assert follows(function, model) == (rows[function][rows[""].index(model)] == "✓")


def test_the_manuals_table_is_the_generated_one():
    page = PAGE.read_text("utf-8")
    assert rewritten(page) == page


@pytest.mark.parametrize("model", MODELS)
def test_no_public_function_breaks_on_a_fit(model):
    broken = {}
    for name in sorted(set(rlike.__all__) - CHECKS.keys()):
        if inspect.isfunction(function := getattr(rlike, name)):
            with (
                warnings.catch_warnings(action="ignore"),
                contextlib.redirect_stdout(io.StringIO()),
            ):
                try:
                    repr(function(fitted_model(model)))
                except rlike.RlikeError:
                    pass
                except Exception as error:
                    broken[name] = repr(error)
    assert broken == {}
