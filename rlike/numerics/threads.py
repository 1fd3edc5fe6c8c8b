"""Running blocks of rows on all cores."""

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache, cached_property
from itertools import chain, islice
from typing import Any, TypeVar

import scipy
from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
WIDE = 1000  # From this many columns, one matrix keeps all of BLAS's threads busy.
SMALL = 4000  # BLAS starts no threads for a matrix with this few entries.
_MAX_THREADS = 8  # Memory bandwidth gives out before the cores do.

_turn = threading.Lock()  # Held by the one thread that has limited BLAS.
_switching = threading.RLock()  # Held while the limit changes, so that no fork falls in between.
_limits: list[tuple[int, Any]] = []  # The thread that has limited BLAS, and the limit that it set.


@cache
def _blas() -> Any:
    scipy.linalg.lapack  # noqa: B018  # Loads SciPy's BLAS, so that the controller finds it.
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS on one thread: on tall, thin blocks its own threads cost more than they gain.

    The limit is the whole process's, and threadpoolctl lets only the thread that set it lift it.
    So one thread at a time does both, and the others leave it alone.
    """
    controller = _blas()
    if not _turn.acquire(blocking=False):
        yield
        return
    try:
        with _switching:
            _limits.append((threading.get_ident(), controller.limit(limits=1).__enter__()))
        yield
    finally:
        with _switching:
            while _limits:
                _limits.pop()[1].__exit__(None, None, None)
            _turn.release()


def _allow_switching() -> None:
    with suppress(RuntimeError):  # This module may have loaded after the fork began.
        _switching.release()


def _after_fork() -> None:
    """The child lacks the parent's other threads, so it frees what they held."""
    _allow_switching()
    if _turn.locked() and not (_limits and _limits[0][0] == threading.get_ident()):
        while _limits:
            # Leaving the block lifts the limit, and lets other threads set one.
            with _limits.pop()[1]:
                pass
        _turn.release()
    if sys.version_info < (3, 12):  # Before 3.12, each cached property has a lock.
        modules = [one for name, one in list(sys.modules.items()) if name.startswith("rlike.")]
        classes = {
            one for module in modules for one in vars(module).values() if isinstance(one, type)
        }
        for attribute in chain.from_iterable(vars(one).values() for one in classes):
            if isinstance(attribute, cached_property):
                attribute.lock = threading.RLock()  # type: ignore[attr-defined]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_switching.acquire, after_in_parent=_allow_switching, after_in_child=_after_fork
    )


def blas_for(width: int, height: float = math.inf) -> AbstractContextManager[None]:
    """Below some width, BLAS's threads cost more than they gain."""
    return serial_blas() if width < WIDE and width * height > SMALL else nullcontext()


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
        pool = ThreadPoolExecutor(cores)
        try:
            running: deque[Future[_Result]] = deque()
            for item in items:
                running.append(pool.submit(function, item))
                if len(running) > 2 * cores:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)  # So that Ctrl-C waits for no queued block.
