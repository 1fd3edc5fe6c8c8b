"""R's language: its values, its formulas, and its functions."""
