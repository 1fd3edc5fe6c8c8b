"""In a real kernel, a cell that ends in a plot shows one picture and nothing else."""

import copy
import pickle

import matplotlib.pyplot as plt
import nbclient
import nbformat

from rlike import abline, plot
from rlike.datasets import cars

SETUP = """
import matplotlib.pyplot as plt
from rlike import *
from rlike.datasets import cars, sleepstudy, warpbreaks
plt.rcParams["figure.dpi"] = 20
m = lm("dist ~ speed", cars)
"""
PICTURES = [
    "plot(cars)",
    "hist(cars.dist)",
    "boxplot(cars.dist)",
    "barplot([[1, 2], [3, 4]], beside=True)",
    "acf(cars.dist)",
    "plot(m, which=1)",
    "plot(cars); abline(m, h=3)",
    "qqnorm(cars.dist); qqline(cars.dist)",
    "plot(cars); legend('top', legend='a')",
    "plot(emmeans(lm('breaks ~ wool', warpbreaks), 'wool'))",
    "plot(lmer('Reaction ~ Days + (1 | Subject)', sleepstudy))",
    "old = par(mfrow=[1, 2]); plot(cars); hist(cars.dist); par(old)",
    "figure, axes = plt.subplots(1, 2); plot(m, which=[1, 2], ax=axes)",
    "figure, axes = plt.subplots(1, 2); plot(cars, ax=axes[1])",
    "ax = plot(cars); ax.figure",
    "abline(m, ax=ax)",  # The figure of an earlier cell is shown again, with the line.
    "boxes = boxplot(cars.dist)",
]


def test_each_cell_shows_one_picture(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    sources = [SETUP, *PICTURES, "boxes", "plt.subplots()[1]"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    _, *cells, numbers, foreign = nbclient.NotebookClient(notebook).execute().cells
    for cell in cells:
        assert ["image/png" in one.get("data", ()) for one in cell.outputs] == [True], cell.source
    assert numbers.outputs[0].data["text/plain"].startswith("$stats")
    assert foreign.outputs[0].data["text/plain"] == "<Axes: >"  # matplotlib itself is as it was.


def test_the_axes_are_matplotlibs_own_and_can_be_saved(tmp_path):
    ax = plot(cars)
    assert type(ax) is plt.Axes and abline(h=1) == list(ax.lines)
    for twin in (pickle.loads(pickle.dumps(ax)), copy.deepcopy(ax)):
        twin.figure.savefig(tmp_path / "plot.png")
        assert twin.get_xlabel() == "speed"
