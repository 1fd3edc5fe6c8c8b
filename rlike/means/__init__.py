"""Marginal means, and comparisons among them."""
