"""R's operators and functions, as formulas call them."""
