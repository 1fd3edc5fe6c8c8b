"""General linear hypotheses, as in the R package multcomp."""
