"""Peak memory of a fit and its summary, and how it and the time grow with the rows."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from benchmarks.workloads import simulated, sum_of
from rlike import lm, summary


def _measure(formula, data):
    def fit():
        return str(summary(lm(formula, data)))

    # A fit owns a copy of its columns. Beyond that it may take 64 bytes a row.
    limit = f"{(data.memory_usage().sum() + 64 * len(data) + 16e6) / 1e6:.0f}"
    return [milliseconds(seconds(fit)), peak_megabytes(fit), limit]


def run():
    rows = []
    for numerics, levels in ((20, ()), (3, (50, 20, 8))):
        for size in (10**6, 10**7):
            name = f"{size:,} x {numerics}" + (", factors of 50, 20, 8" if levels else "")
            rows.append(
                [name, *_measure(sum_of(numerics, len(levels)), simulated(size, numerics, levels))]
            )
    show("Memory beyond the input", rows, ["Workload", "ms", "Peak, MB", "Limit, MB"])


_SCRIPT = """
from rlike import *
from rlike.datasets import mtcars
print(summary(lm("mpg ~ wt + hp", data=mtcars)))
"""


def start_up():
    """Whole processes, in turns, with compiled modules as after an installation."""
    times = {_SCRIPT: [], "import pandas": []}
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        for code in [*times] * 41:
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", code], env=env, check=True, capture_output=True)
            times[code].append(time.perf_counter() - start)
    ours, theirs = (statistics.median(one[1:]) for one in times.values())
    row = [milliseconds(ours), milliseconds(theirs), f"{ours / theirs:.2f}"]
    show("Start-up, in ms", [row], ["A script with one small fit", "import pandas", "Ratio"])
