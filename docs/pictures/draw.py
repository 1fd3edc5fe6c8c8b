"""Draw the pictures of docs/plots.md from its own code: python docs/pictures/draw.py"""

import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

HERE = Path(__file__).parent
folder = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE
page = (HERE.parent / "plots.md").read_text("utf-8")

scope = {}
for code, name in re.findall(r"(?s)```python\n(.*?)```(?:\s+!\[[^]]*\]\(pictures/(\S+)\))?", page):
    with plt.rc_context({"figure.figsize": (5.5, 4)}):
        exec(code, scope)
    if name:
        plt.savefig(folder / name, dpi=70, metadata={"Software": None})
    plt.close("all")
