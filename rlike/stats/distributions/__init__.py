"""The d, p and q functions."""
