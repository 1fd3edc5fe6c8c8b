"""Least squares by QR, on arrays only."""
