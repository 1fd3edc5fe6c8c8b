"""Every recorded case prints what R printed, byte for byte."""

import os
import re
import runpy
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
    assert capsys.readouterr().out == CASES[name]
