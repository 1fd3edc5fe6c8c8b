"""The examples in docstrings, in the manual and in examples/ run, and print what they show."""

import doctest
import inspect
import re
import runpy
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

import rlike
from rlike import datasets

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FUNCTIONS = [name for name in rlike.__all__ if inspect.isfunction(getattr(rlike, name))]


def run_script(path, capsys):
    runpy.run_path(str(path))
    return capsys.readouterr().out


def trimmed(text):
    return [line.rstrip() for line in text.strip("\n").splitlines()]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_has_an_example_that_works(name):
    scope = vars(rlike) | {one: getattr(datasets, one) for one in datasets.__all__}
    example = doctest.DocTestParser().get_doctest(
        getattr(rlike, name).__doc__, scope, name, None, 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert attempted > failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_prints_what_it_shows_and_its_links_lead_somewhere(
    page, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    script = tmp_path / "page.py"
    script.write_text("\n".join(re.findall(r"(?s)```python\n(.*?)```", text)), "utf-8")
    shown = "".join(re.findall(r"(?s)```text\n(.*?)```", text))
    assert list(filter(None, trimmed(run_script(script, capsys)))) == list(
        filter(None, trimmed(shown))
    )
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]


def test_every_function_is_listed():
    names = set(re.findall(r"`(\w+)`", (ROOT / "docs/reference.md").read_text("utf-8")))
    assert {*FUNCTIONS, *datasets.__all__} - names == set()


def test_pictures_can_be_drawn_again(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["draw.py", str(tmp_path)])
    run_script(ROOT / "docs/pictures/draw.py", capsys)
    assert {one.name for one in tmp_path.iterdir()} == {
        one.name for one in ROOT.glob("docs/pictures/*.png")
    }


def test_diamonds_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    printed = run_script(ROOT / "examples/diamonds.py", capsys)
    transcript = (ROOT / "tests/parity/cases/core.txt").read_text("utf-8").split("=== ")[1]
    assert printed.startswith(re.sub(r"(?m)^>>> .*\n", "", transcript.partition("\n")[2]))
    assert str(tmp_path) in printed
    assert len(list(tmp_path.glob("diamonds_*.png"))) == 2


def test_simple_regression_identities_hold(capsys):
    sides = re.findall(
        r"(?m): (\S+) = (\S+)$", run_script(ROOT / "examples/simple_regression.py", capsys)
    )
    assert [left == right for left, right in sides] == [True] * 6


def test_report_example(capsys):
    assert "| I(Wind\\^2)" in run_script(ROOT / "examples/model_to_report.py", capsys)


def test_notebook_runs_in_a_kernel_and_shows_each_result_once(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(ROOT / "examples/diamonds.ipynb", 4)
    client = nbclient.NotebookClient(notebook)
    with client.setup_kernel():
        for place, cell in enumerate(notebook.cells):
            client.execute_cell(cell, place)
        reply = client.wait_for_reply(client.kc.complete("model.fitted"))
    assert reply["content"]["matches"][0].endswith("fitted_values")
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        (output,) = cell.outputs
        if re.search(r"plot(_bands)?\(|hist\(", cell.source):
            assert "image/png" in output.data
        else:
            assert output.data["text/html"].startswith("<pre")
    assert "lm(formula = price ~ carat, data = data)" in str([cell.outputs for cell in cells])
