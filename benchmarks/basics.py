"""Reading, tables, summaries and formula functions, each beside the same call in R.

Results are printed in both. Columns are taken out of the frame `d` before the clock starts, since
`d["y"]` alone takes pandas longer than many of these calls take R.
"""

import linecache
import re
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import rlike
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, seconds, show

# Python, or Python and R where the spelling rules alone do not give it.
BY_ROW = [
    "head(read_csv(path))",
    ("str_(d)", "str(d)"),
    "summary(d)",
    "summary(y)",
    "table(f, k)",
    "table(word)",
    'xtabs("y ~ f + k", d)',
    "tapply(y, f, mean)",
    "head(tapply(y, id, mean))",
    'aggregate("y ~ f + k", d, median)',
    *("mean(y)", "median(y)", "sd(y)", "var(y)", "IQR(y)", "mad(y)", "quantile(y)"),
    *("weighted_mean(y, x)", "cor(x, y)", "cov(numeric)", "cov_wt(numeric)"),
    "head(complete_cases(d))",
    "head(na_omit(d))",
    "head(cut(y, 5))",
    "head(ifelse(y > 0, x, 0))",
    *("fivenum(y)", "ecdf(y)", "ftable(f, k, word)", "head(choose(id, k))"),
    "head(scale(y))",
    "head(factor(word))",
    "head(interaction(f, k))",
    "head(cbind(x, y))",
    "head(data_frame(x=x, y=y))",
    "head(seq(0, 1, length_out=n))",
    "head(expand_grid(a=few, b=few))",
    'lm("diff(y) ~ diff(x) + tail(cumsum(x), -1)", d)',
    'lm("rank(y) ~ ave(x, f) + reorder(f, y)", d)',
    "lm(\"y ~ paste(word, k) + grepl('a', f)\", d)",
]
# Those whose work hardly grows with the rows, or is that of a call above.
SMALL_ONLY = [
    *("head(read_csv2(path2))", "head(read_delim(tabs))", "head(read_table(tabs, header=True))"),
    *("head(d)", "tail(d)", "head(y)", "tail(y)", "head(na_exclude(d))", "head(na_fail(d))"),
    *("head(as_factor(k))", "head(ordered(k))", "head(relevel(f, 2))", "levels(f)"),
    *("prop_table(counts, 1)", "addmargins(counts)", "summary(counts)"),
    *("head(as_data_frame(counts))", "cov2cor(V)", "contrasts(f)", "contr_treatment(4)"),
    *("contr_SAS(4)", "contr_sum(4)", "contr_helmert(4)", "contr_poly(4)"),
    ('reformulate(["x", "f"], "y")', 'print(reformulate(c("x", "f"), "y"))'),
    'terms("y ~ x * f")',
]
_R_OBJECTS = """
for (name in c("k", "id")) d[[name]] <- as.integer(d[[name]])
list2env(d, globalenv()); n <- nrow(d); few <- (seq_len(sqrt(n)) - 1) / 2
numeric <- d[c("x", "y")]; V <- cov(numeric); counts <- table(f, k)
"""


def printing(call, scope):
    """A function that prints a call. As in a script, rlike can read the call's source."""
    source, name = f"str({call})", f"<{call}>"
    linecache.cache[name] = (len(source), None, [source], name)
    return partial(eval, compile(source, name, "eval"), scope)


def _spellings(call):
    if isinstance(call, tuple):
        return call
    spelled = re.sub(r'"([^"]*~[^"]*)"', r"\1", call).replace("True", "TRUE")
    return call, "print({})".format(re.sub(r"(?<=[a-z])_(?=[A-Za-z])", ".", spelled))


def _data(rows):
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "y": random.normal(size=rows),
            "x": random.uniform(size=rows).round(3),
            "f": pd.Categorical(random.choice(list("abcdefgh"), rows)),
            "k": random.integers(1, 5, rows),
            "id": random.integers(0, rows // 10, rows),
            "word": random.choice(["north", "south", "east"], rows),
        }
    )


def prepared(r, rows, folder):
    """The variables that the calls use, made in R too."""
    d = _data(rows)
    files = {name: Path(folder, name).as_posix() for name in ("path", "path2", "tabs")}
    d.to_csv(files["path"], index=False)
    d.head(50).to_csv(files["path2"], index=False, sep=";", decimal=",")
    d.head(50).to_csv(files["tabs"], index=False, sep="\t")
    if r:
        r.load(d)
        r.run(_R_OBJECTS + "; ".join(f'{name} <- "{path}"' for name, path in files.items()))
    scope = dict(d) | files | {"d": d, "n": rows, "few": np.arange(int(rows**0.5)) / 2}
    scope |= {"numeric": d[["x", "y"]], "counts": rlike.table(f=d["f"], k=d["k"])}
    return vars(rlike) | scope | {"V": rlike.cov(scope["numeric"])}


def compare(r, title, calls, scope):
    """Show a table of calls. On few rows the difference matters more than the ratio."""
    rows = []
    with warnings.catch_warnings(action="ignore"):
        for python, in_r in map(_spellings, calls):
            ours, theirs = seconds(printing(python, scope)), r.seconds(in_r) if r else None
            against = [f"{theirs / ours:.1f}x", f"{(ours - theirs) * 1e6:+,.0f}"] if r else []
            rows.append([f"`{python}`", milliseconds(ours), milliseconds(theirs), *against])
    show(f"{title}, in ms", rows, ["Call", "rlike", "R", "Ratio", "rlike - R, in µs"])


def run():
    r = RSession.start()
    with tempfile.TemporaryDirectory() as folder:
        for rows, calls in [(50, BY_ROW + SMALL_ONLY), (10**6, BY_ROW)]:
            compare(r, f"Data, {rows:,} rows", calls, prepared(r, rows, folder))
