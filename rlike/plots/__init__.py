"""R's base plots, drawn by matplotlib, which is imported on first use."""
