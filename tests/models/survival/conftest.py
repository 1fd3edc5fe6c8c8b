import numpy as np
import pandas as pd
import pytest


def random_rows(seed, size=60, steps=6):
    """Tied times, late entry, weights, strata and clusters."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, size))
    time = np.ceil(random.exponential(np.exp(-x / 2)) * steps)
    columns = {"x": x, "z": z.round(), "time": time, "status": random.random(size) < 0.75}
    columns["start"] = np.floor(time * random.random(size)) * (random.random(size) < 0.5)
    columns |= {"w": random.uniform(0.5, 2, size), "k": random.integers(1, 4, size)}
    columns |= {"g": random.choice(list("abc"), size), "c": random.integers(size // 4, size=size)}
    return pd.DataFrame(columns)


@pytest.fixture(scope="session")
def rows():
    return random_rows
