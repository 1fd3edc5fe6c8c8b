"""Parsing R text, and expanding a formula into terms."""
