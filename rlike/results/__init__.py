"""The types that hold results and print as R does."""
