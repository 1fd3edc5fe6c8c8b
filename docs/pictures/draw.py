"""Draw the pictures of the manual from its own code: python docs/pictures/draw.py"""

import re
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
from PIL import Image

from rlike import set_seed

HERE = Path(__file__).parent
folder = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE
page = "".join((HERE.parent / name).read_text("utf-8") for name in ("plots.md", "comparisons.md"))

set_seed(1)
scope = {}
for code, name in re.findall(r"(?s)```python\n(.*?)```(?:\s+!\[[^]]*\]\(pictures/(\S+)\))?", page):
    with TemporaryDirectory() as scratch, chdir(scratch):  # Some examples save files.
        exec(code, scope)
    if name:
        plt.savefig(folder / name, dpi=65)
        Image.open(folder / name).convert("RGB").quantize(128).save(folder / name, optimize=True)
    plt.close("all")
