"""What follows a fit, written once on its capabilities."""
