"""Where the rows of a fit come from: memory or Dask. Nothing here fits a model."""
