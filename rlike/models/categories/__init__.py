"""Models of ordered and unordered categories."""
