"""Statistics of plain arrays, precise sums, threads and size limits."""
