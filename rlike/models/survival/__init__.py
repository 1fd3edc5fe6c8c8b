"""Survival analysis: Kaplan-Meier curves, Cox models and parametric lifetimes."""
