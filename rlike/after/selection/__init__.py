"""Criteria, and choosing terms by them."""
