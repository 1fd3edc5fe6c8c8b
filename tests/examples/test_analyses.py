"""The two whole analyses in examples/ print what R prints for the same lines."""

import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", ["clinical_trial", "seizure_counts"])
def test_an_analysis_prints_what_r_printed(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(HERE.parents[1] / "examples" / f"{name}.py"))
    assert (HERE / f"{name}.txt").read_text("utf-8") in capsys.readouterr().out
