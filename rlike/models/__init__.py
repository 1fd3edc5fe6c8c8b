"""Fitting linear models, and what every fit can report."""
