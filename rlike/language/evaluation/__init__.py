"""Evaluating R expressions on the data and in the caller's scope."""
