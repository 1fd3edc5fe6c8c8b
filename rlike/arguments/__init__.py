"""The one check of users' arguments: their names, their number and their types."""
