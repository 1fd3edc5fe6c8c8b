"""Marginal means and their contrasts, as in the R package emmeans."""
