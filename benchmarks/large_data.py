"""`lm` on a Dask cluster of single-threaded workers, beside R's biglm."""

import logging
import math
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.r_session import RSession
from benchmarks.timing import show
from benchmarks.workloads import simulated, sum_of
from rlike import lm, summary

_PARTITION_ROWS = 500_000
_FORMULA = sum_of(10, 1)


def _partition(seed):
    return simulated(_PARTITION_ROWS, 10, (20,), seed)


def _parquet(folder, rows):
    """Twenty different files, linked under as many names as the rows need, to spare the disk."""
    import dask.dataframe

    paths = [Path(folder, f"{number}.parquet") for number in range(rows // _PARTITION_ROWS)]
    for number, path in enumerate(paths):
        if number < 20 and not path.exists():
            _partition(number).to_parquet(path)
        elif not path.exists():
            path.hardlink_to(paths[number % 20])
    return dask.dataframe.read_parquet(list(map(str, paths)))


def _measure(folder, rows, workers):
    """The seconds for the fit, and for its summary, and the largest memory of any worker."""
    import distributed
    import psutil

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": "1.5GB"}
    with distributed.Client(n_workers=workers, threads_per_worker=1, **options) as client:
        lm(_FORMULA, _parquet(folder, 4 * _PARTITION_ROWS))  # Lets the workers import.
        processes = list(map(psutil.Process, client.run(lambda: psutil.Process().pid).values()))
        data, sizes, done = _parquet(folder, rows), [], threading.Event()

        def watch():
            while not done.wait(0.02):
                sizes.extend(process.memory_info().rss for process in processes)

        threading.Thread(target=watch, daemon=True).start()
        start = time.perf_counter()
        fit = lm(_FORMULA, data)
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
    logging.disable(logging.INFO)  # A peer may have turned on all logging.
    biglm, rows = _biglm_seconds_per_row(), []
    with tempfile.TemporaryDirectory() as folder:
        for size, workers in ((10**7, 2), (10**7, 1), (10**8, 2)):
            fit, quartiles, memory = _measure(folder, size, workers)
            ratios = [f"{biglm * size / time:.1f}x" for time in (fit, fit + quartiles)]
            rows.append(
                [
                    f"{size:,}",
                    workers,
                    f"{fit:.1f}",
                    f"{fit + quartiles:.1f}",
                    *ratios,
                    f"{memory / 1e6:.0f}",
                ]
            )
    headers = [
        "Rows",
        "Workers",
        "Fit, s",
        "With summary, s",
        "Fit against biglm",
        "With summary",
        "Peak per worker, MB",
    ]
    show(f"Dask. biglm takes {biglm * 1e6:.2f} s per million rows.", rows, headers)
