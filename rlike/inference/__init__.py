"""What follows a fit: diagnostics, selection, comparisons and tests."""
