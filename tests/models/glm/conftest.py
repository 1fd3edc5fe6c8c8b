import numpy as np
import pytest


@pytest.fixture
def outcomes(frame):
    """The shared frame, with a response for each kind of family."""
    random = np.random.default_rng(11)
    eta = 0.3 * (frame["x"] - 5) - 0.5 * frame["z"]
    chance, trials = 1 / (1 + np.exp(-eta)), random.integers(1, 9, 60)
    return frame.assign(
        hit=random.binomial(1, chance),
        trials=trials,
        hits=random.binomial(trials, chance),
        count=random.poisson(np.exp(1 + eta / 2) * random.gamma(3, 1 / 3, 60)),
        size=np.exp(eta / 3) * random.gamma(8, 1 / 8, 60),
    )
