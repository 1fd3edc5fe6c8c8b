"""Survival curves, their tables and plots, and the log-rank test."""
