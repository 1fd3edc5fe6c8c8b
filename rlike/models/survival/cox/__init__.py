"""Cox's proportional hazards model, and conditional logistic regression."""
