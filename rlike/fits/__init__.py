"""What all models share: the specification, the capabilities, and reading a fit."""
