import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def survey():
    """Ratings on 150 rows, whose labels are shuffled."""
    random = np.random.default_rng(5)
    d = pd.DataFrame(random.normal(size=(150, 2)), random.permutation(150) + 10, ["x", "z"])
    d["g"], d["w"] = random.choice(list("abc"), 150), random.integers(0, 4, 150)
    latent = d["x"] + (d["g"] == "b") + random.logistic(size=150)
    cuts = [-np.inf, -1, 0.3, 1.5, np.inf]
    return d.assign(y=pd.cut(latent, cuts, labels=["none", "low", "mid", "high"]))
