"""How much each row moves a fit."""
