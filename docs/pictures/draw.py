"""Draw the pictures of the manual from its own code: python docs/pictures/draw.py"""

import re
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
from PIL import Image

from rlike import set_seed

HERE = Path(__file__).resolve().parent
folder = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else HERE
PAGES = "plots.md", "comparisons.md", "survival.md"
BLOCK = re.compile(r"(?s)```python\n(.*?)```(?:\s+!\[[^]]*\]\(pictures/(\S+)\))?")

set_seed(1)
with TemporaryDirectory() as scratch, chdir(scratch):  # Some examples write and read files.
    for page in PAGES:
        scope = {}
        for code, name in BLOCK.findall((HERE.parent / page).read_text("utf-8")):
            exec(code, scope)
            if name:
                plt.savefig(folder / name, dpi=65)
                picture = Image.open(folder / name).convert("RGB").quantize(128)
                picture.save(folder / name, optimize=True)
            plt.close("all")
