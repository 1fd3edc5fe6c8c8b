"""Accelerated failure time models: Weibull, log-normal and their like."""
