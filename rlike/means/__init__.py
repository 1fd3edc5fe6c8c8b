"""Marginal means, and comparisons among them."""

__all__: list[str] = []
