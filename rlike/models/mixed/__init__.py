"""Mixed models: `linear/` has `lmer`, `generalised/` has `glmer`, and `common/` what they share."""
