"""Thinned lines look as whole ones do."""

import numpy as np
import pytest

from rlike import plot


def _ink(ax):
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba())[..., 0] < 128


@pytest.mark.parametrize("xlim", [(-9, 9), (0, 6)])
def test_a_long_tangled_line_keeps_its_picture(xlim):
    x, y = np.random.default_rng(1).standard_t(5, size=(2, 21_000))
    x[::1000] = np.nan
    ax = plot(x, y, type="l", xlim=xlim)
    thinned = _ink(ax)
    del ax.lines[0].draw
    assert len(ax.lines[0].get_xdata()) == len(x)
    assert (thinned != (whole := _ink(ax))).sum() < 0.1 * whole.sum()
