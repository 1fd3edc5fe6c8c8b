import dask.dataframe as dd
import pytest
from pandas.testing import assert_frame_equal

from rlike import *
from rlike.datasets import diamonds
from rlike.engine.rows._parquet import without_copies

DATA = diamonds.iloc[::50].assign(shade=lambda d: d["color"].astype(str))


@pytest.mark.parametrize("writing", [{}, {"partition_on": "shade"}, {"row_group_size": 100}])
@pytest.mark.parametrize(
    "reading", [{}, {"filters": [("x", ">", 5)]}, {"dtype_backend": "pyarrow"}]
)
def test_the_cheaper_reading_gives_the_same_frame(tmp_path, writing, reading):
    dd.from_pandas(DATA, 3).to_parquet(tmp_path, **writing)
    data = dd.read_parquet(tmp_path, **reading)[["x", "shade", "price", "carat"]]
    cheaper = without_copies(data)
    assert cheaper is not data
    assert_frame_equal(cheaper.compute(), data.compute())


def test_users_code_can_still_edit_its_partition(tmp_path):
    def capped(partition):
        partition.loc[partition["carat"] > 2, "carat"] = 2.0
        return partition

    dd.from_pandas(DATA, 3).to_parquet(tmp_path)
    data = dd.read_parquet(tmp_path).map_partitions(capped)
    assert without_copies(data) is data
    expected = coef(lm("price ~ carat", capped(DATA.copy())))
    assert coef(lm("price ~ carat", data)).tolist() == pytest.approx(expected.tolist(), rel=1e-12)


def test_files_that_are_not_local_are_opened_by_dask():
    dd.from_pandas(DATA, 2).to_parquet("memory://diamonds")
    data = dd.read_parquet("memory://diamonds")
    assert_frame_equal(without_copies(data).compute(), data.compute())
