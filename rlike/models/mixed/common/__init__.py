"""What `lmer` and `glmer` share: the random terms, and most functions that follow a fit."""
