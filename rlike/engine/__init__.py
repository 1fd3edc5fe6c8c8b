"""From rows to design matrices and least squares, in memory or on Dask."""
