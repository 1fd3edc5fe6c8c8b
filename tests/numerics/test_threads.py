import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from rlike import fitted, lm
from rlike.datasets import diamonds
from rlike.engine.design.frame import ModelFrame
from rlike.numerics.threads import parallel_map, serial_blas


def blas_threads():
    return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}


@pytest.fixture
def before():
    with serial_blas():  # Loads SciPy's BLAS.
        pass
    return blas_threads()


def test_threads_come_back_when_the_first_to_enter_leaves_first(before):
    entered, may_leave = threading.Event(), threading.Event()

    def hold():
        with serial_blas():
            entered.set()
            may_leave.wait(5)

    with ThreadPoolExecutor(1) as pool:
        holder = pool.submit(hold)
        entered.wait(5)
        with serial_blas():
            may_leave.set()
            holder.result()
        assert blas_threads() == before
        with threadpool_limits(1):  # The pool's thread lives on, but has given up its control.
            assert blas_threads() == {1}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system has no fork.")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fork_during_a_fit_gets_its_threads_and_does_not_hang(before):
    entered, may_leave = threading.Event(), threading.Event()

    def hold():
        with serial_blas(), getattr(ModelFrame.rows, "lock", threading.Lock()):
            entered.set()
            may_leave.wait(30)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(hold)
        entered.wait(5)
        if not (child := os.fork()):
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(20)
                fitted(lm("price ~ carat + x + y", diamonds))
                os._exit(0 if blas_threads() == before else 1)
            finally:
                os._exit(2)
        may_leave.set()
        assert os.waitpid(child, 0)[1] == 0


def test_an_interrupt_drops_the_blocks_that_wait():
    started = []

    def work(item):
        started.append(item)
        if not item:
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        list(parallel_map(work, range(1000)))
    assert len(started) < 20
