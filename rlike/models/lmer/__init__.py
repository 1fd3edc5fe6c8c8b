"""Linear mixed models, fitted in four stages: random_design, objective, optimise and model."""
