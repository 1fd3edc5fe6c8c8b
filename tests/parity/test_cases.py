"""Every recorded case prints what R printed, byte for byte.

In a case whose name starts with "~", R's optimiser decides the last digits. There the words must
match and the numbers be close; where every number is the same, the spacing must match too.
"""

import os
import re
import runpy
from decimal import Decimal
from pathlib import Path

import pytest

from rlike import datasets

FRESH = os.environ.get("RLIKE_CASES")
FILES = [Path(FRESH)] if FRESH else sorted(Path(__file__).parent.glob("cases/*.txt"))
CASES = {
    f"{path.stem}/{name}": transcript
    for path in FILES
    for name, _, transcript in (
        case.partition("\n") for case in re.split(r"(?m)^=== ", path.read_text("utf-8"))[1:]
    )
}
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]\d+)?")
OWN_SEARCH = re.compile(r"(?m)^(Number of .*[Ii]terations|Achieved convergence tolerance).*")
# R is silent about a missing cell, and rlike adds a note under the same text.
MISSING_CELLS = re.compile(r"\nNote: \S+ '[^>]*?missing\scells\.\n")


def is_close(expected, got):
    """Within 0.1% (3% below 0.01, for p-values), or one unit of the last digit printed."""
    a, b = float(expected), float(got)
    unit = max(10.0 ** Decimal(text).as_tuple().exponent for text in (expected, got))
    if expected.lstrip("-").isdigit() and got.lstrip("-").isdigit() and abs(a) < 100:
        unit = 0  # A count.
    return abs(a - b) <= max(1.01 * unit, abs(a) * (0.03 if abs(a) < 0.01 else 0.001))


def reads_alike(expected, got):
    texts = [OWN_SEARCH.sub(r"\1", text) for text in (expected, got)]
    words = [[NUMBER.sub(" # ", line).split() for line in text.split("\n")] for text in texts]
    numbers = [NUMBER.findall(text) for text in texts]
    if numbers[0] == numbers[1]:
        return texts[0] == texts[1]
    return words[0] == words[1] and all(map(is_close, *numbers))


@pytest.mark.filterwarnings("ignore::rlike.RlikeWarning")
@pytest.mark.parametrize("name", CASES)
def test_prints_what_r_printed(name, tmp_path, capsys):
    statements = re.findall(r"(?m)^>>> (.*)", CASES[name])
    words = set(re.findall(r"\w+", " ".join(statements)))
    script = ["import numpy as np", "from rlike import *"]
    script += [f"from rlike.datasets import {one}" for one in datasets.__all__ if one in words]
    for statement in statements:
        script += [f"print({'>>> ' + statement!r})", statement]
    path = tmp_path / "case.py"
    path.write_text("\n".join(script), "utf-8")
    runpy.run_path(str(path))
    printed, notes = MISSING_CELLS.subn("", capsys.readouterr().out)
    assert bool(notes) == any("Error(" in one and "subset=" in one for one in statements)
    if not ("/~" in name and reads_alike(CASES[name], printed)):
        assert printed == CASES[name]
