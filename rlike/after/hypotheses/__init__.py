"""Joint tests of coefficients, of terms and of nested fits."""
