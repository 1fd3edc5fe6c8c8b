"""The triangle of a QR, and the solutions that come from it."""
