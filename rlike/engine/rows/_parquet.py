"""Reading Parquet without Dask's four copies of each partition.

Dask reads a file into Python's bytes, packs its columns into one array, and reorders them twice.
Here they stay in Arrow's memory. That is read-only, so no code of the user's may follow.
"""

from typing import Any

import pyarrow
from dask.dataframe.dask_expr import new_collection
from dask.dataframe.io.parquet.arrow import ArrowDatasetEngine
from fsspec.implementations.local import LocalFileSystem


class _ColumnsApart(ArrowDatasetEngine):
    @classmethod
    def read_partition(cls, fs: Any, *arguments: Any, **options: Any) -> Any:
        options["arrow_to_pandas"] = {"split_blocks": True} | options.get("arrow_to_pandas", {})
        reading = options.get("read", {})
        if isinstance(fs, LocalFileSystem) and not reading.get("open_file_options"):
            options["read"] = reading | {"open_file_options": {"open_file_func": pyarrow.OSFile}}
        return super().read_partition(fs, *arguments, **options)


def without_copies(data: Any) -> Any:
    """The same frame, read more cheaply if it is only some columns and rows of Parquet files."""
    steps = list((recipe := data.expr.simplify()).walk())
    readers = [one for one in steps if getattr(type(one), "engine", None)]
    if len(readers) != 1 or readers[0].engine is not ArrowDatasetEngine:
        return data
    if any(type(one).__name__ != "Projection" for one in steps if one is not readers[0]):
        return data
    reader = readers[0].substitute_parameters({"engine": _ColumnsApart})
    return new_collection(recipe.substitute(readers[0], reader))
