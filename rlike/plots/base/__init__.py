"""R's base plots, which need no model."""
