import builtins
import os
import subprocess
import sys

import rlike


def run_python(*arguments, **keywords):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, **keywords).stdout


def test_star_import_hides_no_builtin():
    assert not set(rlike.__all__) & set(dir(builtins))


def test_import_loads_nothing_heavy():
    loaded = run_python("-c", "import sys, rlike; print(*sys.modules)").split()
    assert not {"scipy.stats", "matplotlib", "dask", "statsmodels", "formulaic"} & set(loaded)


def test_stream_without_curly_quotes_gets_straight_ones():
    code = "from rlike import *; from rlike.datasets import *; print(anova(lm('mpg ~ wt', mtcars)))"
    printed = run_python("-c", code, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert printed.endswith("Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1\n")


def test_plain_prompt_shows_the_name_that_was_typed():
    lines = "from rlike import *\nfrom rlike.datasets import cars\na = b = cars\n"
    lines += "lm('dist ~ speed', b).call\nlm('dist ~ speed', a).call\ncor(a.dist, a.speed)\n"
    assert run_python("-i", input=lines).splitlines() == [
        "lm(formula = dist ~ speed, data = b)",
        "lm(formula = dist ~ speed, data = a)",
        "[1] 0.8068949",
    ]
