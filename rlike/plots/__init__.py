"""R's base plots, drawn by matplotlib, which is imported on first use."""

from rlike.plots import diagnostics as diagnostics
from rlike.plots import random_effects as random_effects
from rlike.plots.bands import plot_bands
from rlike.plots.boxcox import boxcox
from rlike.plots.boxes import boxplot
from rlike.plots.histogram import hist
from rlike.plots.lowess import lowess
from rlike.plots.normal import qqline, qqnorm
from rlike.plots.pairs import pairs
from rlike.plots.par import par
from rlike.plots.plot import plot
from rlike.plots.straight_lines import abline

__all__ = [
    "abline",
    "boxcox",
    "boxplot",
    "hist",
    "lowess",
    "pairs",
    "par",
    "plot",
    "plot_bands",
    "qqline",
    "qqnorm",
]
