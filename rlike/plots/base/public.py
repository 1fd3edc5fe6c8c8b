"""The public names of this folder."""

import rlike.plots.base.steps  # noqa: F401
from rlike.plots.base.acf import acf, pacf
from rlike.plots.base.additions import arrows, lines, points, polygon, rect, rug, segments
from rlike.plots.base.barplot import barplot
from rlike.plots.base.boxes import boxplot
from rlike.plots.base.colour_functions import adjustcolor, gray, rainbow, rgb
from rlike.plots.base.curve import curve
from rlike.plots.base.density import density
from rlike.plots.base.histogram import hist
from rlike.plots.base.legend import legend
from rlike.plots.base.lettering import axis, mtext, text, title
from rlike.plots.base.lowess import lowess
from rlike.plots.base.mosaic import mosaicplot
from rlike.plots.base.normal import qqline, qqnorm, qqplot
from rlike.plots.base.pairs import pairs
from rlike.plots.base.par import layout, par
from rlike.plots.base.plot import plot
from rlike.plots.base.series import interaction_plot, matlines, matplot
from rlike.plots.base.straight_lines import abline, box, grid
from rlike.plots.base.strips import jitter, stripchart

__all__ = [
    "abline",
    "acf",
    "adjustcolor",
    "arrows",
    "axis",
    "barplot",
    "box",
    "boxplot",
    "curve",
    "density",
    "gray",
    "grid",
    "hist",
    "interaction_plot",
    "jitter",
    "layout",
    "legend",
    "lines",
    "lowess",
    "matlines",
    "matplot",
    "mosaicplot",
    "mtext",
    "pacf",
    "pairs",
    "par",
    "plot",
    "points",
    "polygon",
    "qqline",
    "qqnorm",
    "qqplot",
    "rainbow",
    "rect",
    "rgb",
    "rug",
    "segments",
    "stripchart",
    "text",
    "title",
]
