"""R's base plots, drawn by matplotlib, which is imported on first use."""

from rlike.plots.bands import plot_bands
from rlike.plots.boxcox import boxcox
from rlike.plots.one_variable import hist, qqline, qqnorm
from rlike.plots.plot import plot
from rlike.plots.scatter import abline, pairs

__all__ = ["abline", "boxcox", "hist", "pairs", "plot", "plot_bands", "qqline", "qqnorm"]
