import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import rlike
from rlike.settings import settings as r_options

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _restore_global_state():
    with rlike.options(**vars(r_options)):
        yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture
def frame():
    """Sixty rows with numbers, text and weights."""
    random = np.random.default_rng(7)
    x, z = random.uniform(1, 9, 60), random.normal(size=60)
    g = np.resize(["a", "b", "c"], 60)
    y = 2 + x - z + (g == "b") + random.normal(size=60)
    return pd.DataFrame({"y": y, "x": x, "z": z, "g": g, "w": random.uniform(0.5, 2, 60)})
