"""Running blocks of rows on all cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

import scipy
from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
WIDE = 1000  # From this many columns, one matrix keeps all of BLAS's threads busy.
_MAX_THREADS = 8  # Memory bandwidth gives out before the cores do.

_lock = threading.Lock()
_limits: list[Any] = []  # One entry for each caller inside `serial_blas`; the first restores.


@cache
def _blas() -> ThreadpoolController:
    scipy.linalg.lapack  # noqa: B018  # Loads SciPy's BLAS, so that the controller finds it.
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS on one thread: on tall, thin blocks its own threads cost more than they gain."""
    with _lock:
        _limits.append(None if _limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            if limit := _limits.pop():
                limit.restore_original_limits()


def _cores() -> int:
    if threading.current_thread() is not threading.main_thread():
        return 1  # The caller, or Dask, already spreads work over the cores.
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MAX_THREADS)


def parallel_map(function: Callable[[_Item], _Result], tasks: Iterable[_Item]) -> Iterator[_Result]:
    """`map`, in order, with only a few results waiting at a time."""
    rest = iter(tasks)
    first = list(islice(rest, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    items = chain(first, rest)
    cores = _cores()
    with serial_blas():
        if cores == 1:
            yield from map(function, items)
            return
        with ThreadPoolExecutor(cores) as pool:
            running: deque[Future[_Result]] = deque()
            for item in items:
                running.append(pool.submit(function, item))
                if len(running) > 2 * cores:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
