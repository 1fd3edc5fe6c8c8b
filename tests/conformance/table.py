"""Which functions follow which models. Run this module to rewrite the table in the manual."""

import re
from functools import cache
from pathlib import Path

import rlike
from rlike import ArgumentError
from tests.conformance.answers import CHECKS, Subject
from tests.conformance.models import MODELS

PAGE = Path(__file__).parents[2] / "docs" / "models.md"
_NEED_MORE = ("linearHypothesis", "deltaMethod", "add1", "emmeans", "emtrends")


@cache
def follows(function, model):
    """True if the answer is right, and False if the function refuses by name. Else it raises."""
    subject = Subject(model)
    try:
        # A check may need other functions first, which a model without estimates also lacks.
        if not subject.has_estimates and function not in ("plot_bands", "update", "anova"):
            getattr(rlike, function)(subject.fit, *["z"] * (function in _NEED_MORE))
        CHECKS[function](subject)
    except ArgumentError as error:
        if not str(error).startswith(f"{function}() "):
            raise
        return False
    return True


def rewritten(page):
    models = [name for name in MODELS if name != "toy"]
    rows = [["", *(f"`{name}`" for name in models)], ["---", *[":-:"] * len(models)]]
    rows += [
        [f"`{one}`", *("✓" if follows(one, name) else "" for name in models)] for one in CHECKS
    ]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return re.sub(r"(?m)^\|  \| `lm` .*\n(\|.*\n)*", table, page)


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text("utf-8")), "utf-8")
