"""Reading files with R's defaults."""
