import builtins
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import rlike


def run_python(*arguments, **keywords):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, **keywords).stdout


def test_star_import_hides_no_builtin():
    assert not set(rlike.__all__) & set(dir(builtins))


def test_import_loads_nothing_heavy():
    loaded = run_python("-c", "import sys, rlike; print(*sys.modules)").split()
    assert not {"scipy.stats", "matplotlib", "dask", "statsmodels"} & set(loaded)


def test_loading_every_module_imports_no_extra():
    code = "import rlike, sys; rlike.summary(rlike.datasets.cars); print(*sys.modules)"
    loaded = set(run_python("-c", code).split())
    assert {"rlike.engine.rows.on_dask", "rlike.plots.base.plot"} <= loaded
    assert not {"dask", "distributed", "matplotlib", "plotnine", "polars"} & loaded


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


def test_public_names_are_real_functions():
    code = """
import inspect, pickle, pydoc
from rlike import glm, lmer, vcovHC
assert type(glm) is type(lambda: 0) and pickle.loads(pickle.dumps(vcovHC)) is vcovHC
assert "family" in inspect.signature(glm).parameters
print(pydoc.plaintext.document(lmer))
"""
    assert run_python("-c", code).startswith("lmer(")


@pytest.mark.parametrize(
    "result",
    [
        "glm('am ~ wt', binomial, mtcars)",
        "lmer('mpg ~ wt + (1 | cyl)', mtcars)",
        "aov('mpg ~ factor(cyl)', mtcars)",
    ],
)
def test_a_fit_unpickled_in_a_new_process_finds_its_methods(result, tmp_path, capsys):
    fit = eval(result, vars(rlike) | {"mtcars": rlike.datasets.mtcars})
    (tmp_path / "fit").write_bytes(pickle.dumps(fit))
    names = ["confint", "coef", "anova", "summary", "tidy"]
    code = "import pickle, rlike, sys; fit = pickle.load(open(sys.argv[1], 'rb'))\n"
    code += "for name in sys.argv[2:]: rlike.print_(getattr(rlike, name)(fit))"
    for name in names:
        rlike.print_(getattr(rlike, name)(fit))
    expected = capsys.readouterr().out
    assert run_python("-X", "utf8", "-c", code, tmp_path / "fit", *names) == expected


def test_every_method_of_a_model_is_in_its_folder():
    for name in rlike.__all__:
        registry = getattr(getattr(getattr(rlike, name), "methods", None), "registry", {})
        for kind, method in registry.items():
            if kind.__module__.startswith("rlike.models."):
                assert method.__module__.split(".")[:3] == kind.__module__.split(".")[:3]


def test_importing_rlike_imports_every_module_and_so_registers_every_method():
    folder = Path(rlike.__file__).parent
    paths = (one.relative_to(folder.parent) for one in folder.rglob("[!_]*.py"))
    modules = {".".join(path.with_suffix("").parts) for path in paths}
    loaded = run_python("-c", "import sys, rlike; print(*sys.modules)").split()
    assert modules - set(loaded) == set()
