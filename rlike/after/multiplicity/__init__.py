"""Judging many comparisons together."""
