"""The public names of this folder."""

import rlike.plots.fits.diagnostics
import rlike.plots.fits.interval_plots  # noqa: F401
from rlike.plots.fits.bands import plot_bands
from rlike.plots.fits.emmip import emmip
from rlike.plots.fits.envelope import qqPlot
from rlike.plots.fits.partial import avPlots, crPlots
from rlike.plots.fits.termplot import termplot

__all__ = ["avPlots", "crPlots", "emmip", "plot_bands", "qqPlot", "termplot"]
