"""Statistics of plain arrays, ties, precise sums, threads and size limits."""
