"""Making and describing data, before any model."""
