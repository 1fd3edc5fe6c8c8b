"""Reading Parquet without Dask's three copies of each partition.

Dask packs the columns into one array, and then reorders them twice. Kept apart, they stay in
Arrow's memory. That is read-only, so this serves only where no code of the user's follows.
"""

from typing import Any

from dask.dataframe.dask_expr import new_collection
from dask.dataframe.io.parquet.arrow import ArrowDatasetEngine


class _ColumnsApart(ArrowDatasetEngine):
    @classmethod
    def read_partition(cls, *arguments: Any, **options: Any) -> Any:
        options["arrow_to_pandas"] = {"split_blocks": True} | options.get("arrow_to_pandas", {})
        return super().read_partition(*arguments, **options)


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
