"""Peak memory of a fit and its summary, and how it and the time grow with the rows."""

import subprocess
import sys
import tracemalloc

from benchmarks.timing import milliseconds, seconds, show
from benchmarks.workloads import simulated, sum_of
from rlike import lm, summary


def _measure(formula, data):
    def fit():
        return str(summary(lm(formula, data)))

    time = seconds(fit)
    tracemalloc.start()
    fit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [milliseconds(time), f"{peak / 1e6:.0f}", f"{(64 * len(data) + 16e6) / 1e6:.0f}"]


def run():
    rows = []
    for numerics, levels in ((20, ()), (3, (50, 20, 8))):
        for size in (10**6, 10**7):
            name = f"{size:,} x {numerics}" + (", factors of 50, 20, 8" if levels else "")
            rows.append(
                [name, *_measure(sum_of(numerics, len(levels)), simulated(size, numerics, levels))]
            )
    show("Memory beyond the input", rows, ["Workload", "ms", "Peak, MB", "Limit, MB"])


def imports():
    def fastest(module):
        code = (
            f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
        )
        return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(7))

    ours, theirs = fastest("rlike"), fastest("pandas")
    row = [milliseconds(ours), milliseconds(theirs), f"{ours / theirs:.2f}"]
    show("Import, in ms", [row], ["rlike", "pandas", "rlike / pandas"])
