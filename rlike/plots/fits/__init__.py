"""Plots of fits, and of what follows them."""
