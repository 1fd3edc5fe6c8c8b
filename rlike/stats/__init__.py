"""Statistics that need no model."""
