"""The classical tests, which need no fit."""
