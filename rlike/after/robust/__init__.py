"""Robust and clustered covariances."""
