"""What follows a fit. Each function is written on the capabilities, and names no model."""
