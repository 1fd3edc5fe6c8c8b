"""Probability distributions and random numbers."""
