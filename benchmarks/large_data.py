"""`lm` on a Dask cluster of single-threaded workers, beside R's biglm."""

import math
import threading
import time

from benchmarks.r_session import RSession
from benchmarks.timing import show
from benchmarks.workloads import simulated, sum_of
from rlike import lm, summary

_PARTITION_ROWS = 500_000
_FORMULA = sum_of(10, 1)


def _partition(seed):
    return simulated(_PARTITION_ROWS, 10, (20,), seed)


def _generated(rows):
    import dask.dataframe

    return dask.dataframe.from_map(
        _partition, range(rows // _PARTITION_ROWS), meta=_partition(0).iloc[:0]
    )


def _measure(rows, workers):
    """The seconds for the fit, and for its summary, and the largest memory of any worker."""
    import distributed
    import psutil

    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "1.5GB"}
    with distributed.Client(n_workers=workers, threads_per_worker=1, **options) as client:
        lm(_FORMULA, _generated(4 * _PARTITION_ROWS))  # Lets the workers import.
        processes = list(map(psutil.Process, client.run(lambda: psutil.Process().pid).values()))
        sizes, done = [], threading.Event()

        def watch():
            while not done.wait(0.02):
                sizes.extend(process.memory_info().rss for process in processes)

        threading.Thread(target=watch, daemon=True).start()
        start = time.perf_counter()
        fit = lm(_FORMULA, _generated(rows))
        fitted = time.perf_counter()
        str(summary(fit))
        done.set()
        return fitted - start, time.perf_counter() - fitted, max(sizes)


def _biglm_seconds_per_row():
    """From memory, in chunks the size of a partition."""
    r = RSession.start()
    if not (r and r.has("biglm")):
        return math.nan
    r.load(_partition(0))
    time = r.seconds(f"b <<- biglm({_FORMULA}, d); for (i in 1:9) b <<- update(b, d); summary(b)")
    if not math.isclose(
        r.numbers("coef(b)")[1], lm(_FORMULA, _partition(0)).estimates[1], rel_tol=1e-8
    ):
        raise SystemExit("biglm and rlike disagree.")
    return time / (10 * _PARTITION_ROWS)


def run():
    biglm, rows = _biglm_seconds_per_row(), []
    for size, workers in ((10**7, 2), (10**8, 2), (10**8, 1)):
        fit, quartiles, memory = _measure(size, workers)
        figures = [
            f"{fit:.1f}",
            f"{biglm * size / fit:.1f}x",
            f"{quartiles:.1f}",
            f"{memory / 1e6:.0f}",
        ]
        rows.append([f"{size:,}", workers, *figures])
    headers = ["Rows", "Workers", "Fit, s", "Against biglm", "Summary, s", "Peak per worker, MB"]
    show(f"Dask. biglm takes {biglm * 1e6:.2f} s per million rows.", rows, headers)
