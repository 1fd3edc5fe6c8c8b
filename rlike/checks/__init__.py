"""Tests of a fit's assumptions."""
