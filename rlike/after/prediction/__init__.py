"""Predictions and simulated responses."""
