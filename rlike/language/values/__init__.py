"""Users' columns and tables, as the few kinds of value that R has."""
