"""The capability of fits with random effects."""

from rlike.fits.capabilities import LinearPredictor


class GroupedFit(LinearPredictor):
    """X b is the mean of all groups, while fitted values and residuals include each group's own."""
