"""R's base plots, drawn by matplotlib, which is imported on first use."""

from rlike.plots import comparisons as comparisons
from rlike.plots import diagnostics as diagnostics
from rlike.plots import random_effects as random_effects
from rlike.plots.acf import acf
from rlike.plots.additions import arrows, lines, points, polygon, rug, segments
from rlike.plots.bands import plot_bands
from rlike.plots.bars import barplot
from rlike.plots.boxcox import boxcox
from rlike.plots.boxes import boxplot
from rlike.plots.curve import curve
from rlike.plots.density import density
from rlike.plots.envelope import qqPlot
from rlike.plots.histogram import hist
from rlike.plots.legend import legend
from rlike.plots.lettering import axis, mtext, text, title
from rlike.plots.lowess import lowess
from rlike.plots.normal import qqline, qqnorm
from rlike.plots.pairs import pairs
from rlike.plots.par import par
from rlike.plots.partial import avPlots, crPlots
from rlike.plots.plot import plot
from rlike.plots.series import interaction_plot, matlines, matplot
from rlike.plots.straight_lines import abline
from rlike.plots.termplot import termplot

__all__ = [
    "abline",
    "acf",
    "arrows",
    "avPlots",
    "axis",
    "barplot",
    "boxcox",
    "boxplot",
    "crPlots",
    "curve",
    "density",
    "hist",
    "interaction_plot",
    "legend",
    "lines",
    "lowess",
    "matlines",
    "matplot",
    "mtext",
    "pairs",
    "par",
    "plot",
    "plot_bands",
    "points",
    "polygon",
    "qqPlot",
    "qqline",
    "qqnorm",
    "rug",
    "segments",
    "termplot",
    "text",
    "title",
]
