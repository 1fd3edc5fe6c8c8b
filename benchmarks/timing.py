"""Timing a call, and printing the figures."""

import statistics
import time
import tracemalloc

from tabulate import tabulate

BUDGET = 1.0  # Seconds of repeats for each figure.
MOST_REPEATS = 5000


def seconds(run):
    """The median time of a call, after one run to warm up. A slow call runs only that once."""
    time.sleep(0.3)  # Lets the previous tool's threads go to sleep.
    times, spent = [], 0
    while len(times) <= MOST_REPEATS:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
        spent += times[-1]
        if times[0] >= 3 or (len(times) > 3 and spent - times[0] >= BUDGET):
            break
    return statistics.median(times[1:] or times)


def peak_megabytes(run):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:,.1f}"


def milliseconds(value):
    return (
        ""
        if value is None
        else f"{value * 1000:,.{sum(value < limit for limit in (0.1, 0.01, 0.001))}f}"
    )


def show(title, rows, headers):
    print(f"\n{title}\n\n{tabulate(rows, headers, 'github', disable_numparse=True)}", flush=True)
