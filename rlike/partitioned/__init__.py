"""Data held by Dask: the same frames, blocks and triangles, one partition at a time."""
