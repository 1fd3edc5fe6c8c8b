"""Tests and intervals for single coefficients."""
