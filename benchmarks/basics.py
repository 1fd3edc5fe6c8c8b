"""Reading, tables, summaries and formula functions, each beside the same call in R."""

import linecache
import re
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import rlike
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, seconds, show

# Python, then R where the spelling rules alone do not give it. Results are printed in both.
CALLS = [
    ("head(read_csv(path))", None),
    ("str_(d)", "str(d)"),
    ("table(d.f, d.k)", None),
    ("table(d.text)", None),
    ('xtabs("y ~ f + k", d)', None),
    ("tapply(d.y, d.f, mean)", None),
    ("head(tapply(d.y, d.id, mean))", None),
    ('aggregate("y ~ f + k", d, median)', None),
    ("mean(d.y)", None),
    ("median(d.y)", None),
    ("IQR(d.y)", None),
    ("mad(d.y)", None),
    ("weighted_mean(d.y, d.x)", None),
    ("head(complete_cases(d))", None),
    ("head(cut(d.y, 5))", None),
    ("head(scale(d.y))", None),
    ("head(seq(0, 1, length_out=n))", None),
    ("head(expand_grid(a=few, b=few))", None),
    ('lm("diff(y) ~ diff(x) + tail(cumsum(x), -1)", d)', None),
    ('lm("rank(y) ~ ave(x, f) + reorder(f, y)", d)', None),
    ("lm(\"y ~ paste(text, k) + grepl('a', f)\", d)", None),
]


def printing(call, scope):
    """A function that prints a call. As in a script, rlike can read the call's source."""
    source, name = f"str({call})", f"<{call}>"
    linecache.cache[name] = (len(source), None, [source], name)
    return partial(eval, compile(source, name, "eval"), scope)


def _in_r(python):
    spelled = re.sub(r"\bd\.", "d$", python).replace('"', "")
    return re.sub(r"(?<=[a-z])_(?=[a-z])", ".", spelled)


def _data(rows):
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "y": random.normal(size=rows),
            "x": random.uniform(size=rows).round(3),
            "f": pd.Categorical(random.choice(list("abcdefgh"), rows)),
            "k": random.integers(1, 5, rows),
            "id": random.integers(0, rows // 10, rows),
            "text": random.choice(["north", "south", "east"], rows),
        }
    )


def _time(r, rows, path):
    data = _data(rows)
    data.to_csv(path, index=False)
    side = int(rows**0.5)
    scope = vars(rlike) | {"d": data, "path": path, "n": rows, "few": np.arange(side) / 2}
    if r:
        r.load(data)
        r.run(f'd$k <- as.integer(d$k); d$id <- as.integer(d$id); path <- "{path.as_posix()}"')
        r.run(f"n <- {rows}; few <- (1:{side} - 1) / 2")
    for python, in_r in CALLS:
        ours = seconds(printing(python, scope))
        theirs = r.seconds(in_r or f"print({_in_r(python)})") if r else None
        yield [milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.1f}x" if r else ""]


def run(sizes=(10**6,)):
    r = RSession.start()
    with tempfile.TemporaryDirectory() as folder:
        columns = [list(_time(r, rows, Path(folder, "d.csv"))) for rows in sizes]
    rows = [
        [f"`{call}`", *(cell for one in cells for cell in one)]
        for (call, _), *cells in zip(CALLS, *columns, strict=True)
    ]
    headers = [title for size in sizes for title in (f"rlike, {size:,} rows", "R", "Ratio")]
    show("In ms", rows, ["Call", *headers])
