import os
import subprocess
import sys

import pytest

SCRIPT = """
import os, signal, threading, time
from rlike import lm
from rlike.datasets import cars

fit = lambda: str(lm("dist ~ speed", cars))
threading.Thread(target=fit).start()
time.sleep(0.01)
if not os.fork():
    signal.alarm(30)
    fit()
    os._exit(0)
assert os.wait()[1] == 0
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system has no fork.")
def test_a_fork_during_the_first_fit_does_not_hang():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
