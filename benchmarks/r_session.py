"""A running R, to load data into and to time."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import BUDGET, MOST_REPEATS

_PRELUDE = f"""
options(warn = -1)
seconds <- function(run) {{
  Sys.sleep(0.3)
  sink(nullfile()); on.exit(sink())
  times <- numeric({MOST_REPEATS} + 1); spent <- 0
  for (count in seq_along(times)) {{
    start <- unclass(Sys.time()); run(); times[count] <- unclass(Sys.time()) - start
    spent <- spent + times[count]
    if (times[1] >= 3 || (count > 3 && spent - times[1] >= {BUDGET})) break
  }}
  median(if (count > 1) times[2:count] else times[1])
}}
"""


class RSession:
    def __init__(self):
        command = ["R", "--no-echo", "--vanilla"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.run(_PRELUDE)

    @classmethod
    def start(cls):
        if shutil.which("R"):
            return cls()
        print("R is not installed, so it is left out.")
        return None

    def run(self, code):
        """Run code, and return the lines that it prints."""
        print(f'invisible({{{code}}})\ncat("\\n<done>\\n")', file=self._process.stdin, flush=True)
        lines = []
        for line in self._process.stdout:
            if line.startswith("<done>"):
                return lines
            lines.append(line)
        raise RuntimeError(f"R stopped at: {code}")

    def numbers(self, code):
        lines = self.run(f'cat(sprintf("%.17g", {{{code}}}))')
        return [float(word.replace("NA", "nan")) for word in "".join(lines).split()]

    def seconds(self, code):
        return self.numbers(f"seconds(function() {{{code}}})")[0]

    def has(self, package):
        found = self.numbers(f"1 * suppressMessages(require({package}, quietly = TRUE))")[0]
        if not found:
            print(f"R's {package} is not installed, so it is left out.")
        return bool(found)

    def load(self, frame):
        """Make `d` hold the frame, bit for bit."""
        self.run("d <- list()")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "column")
            for name, column in frame.items():
                code = f'readBin("{path.as_posix()}", "double", {len(frame)})'
                if column.dtype.kind not in "iuf":
                    is_text = not isinstance(column.dtype, pd.CategoricalDtype)
                    factor = column.astype("category").cat
                    levels = "c(" + ",\n".join(f'"{level}"' for level in factor.categories) + ")"
                    code, column = f"{levels}[{code}]", factor.codes + 1
                    if not is_text:
                        code = f"factor({code}, {levels}, ordered = {str(factor.ordered).upper()})"
                column.to_numpy(float).tofile(path)
                self.run(f"d$`{name}` <- {code}")
        self.run("d <- as.data.frame(d); gc()")
