"""Which functions follow which models. Run this module to rewrite the table in the manual."""

import re
from functools import cache
from pathlib import Path

from rlike import ArgumentError
from tests.conformance.answers import CHECKS, Subject
from tests.conformance.models import MODELS

PAGE = Path(__file__).parents[2] / "docs" / "models.md"


@cache
def follows(function, model):
    """True if the answer is right, and False if the function refuses by name. Else it raises."""
    try:
        CHECKS[function](Subject(model))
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
