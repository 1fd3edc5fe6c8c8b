"""The public names of this folder."""

from rlike.stats.reading.readers import read_csv, read_csv2, read_delim, read_table

__all__ = ["read_csv", "read_csv2", "read_delim", "read_table"]
