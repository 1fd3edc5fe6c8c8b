"""Families and links, which `glm` and `glmer` share."""
