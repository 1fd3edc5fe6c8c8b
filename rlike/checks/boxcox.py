"""The Box-Cox profile likelihood for a power of the response."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import scipy

from rlike.after.influence.working_rows import WorkingRows
from rlike.checks.tested_rows import tested_rows
from rlike.errors import ArgumentError, DataError
from rlike.fits.capabilities import WorkingFit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.plots.drawing import canvas, marks, surround
from rlike.plots.drawing.keywords import LinePlot, graphical, styled
from rlike.plots.drawing.returned import WithAxes
from rlike.results.bare import BareVector, unlabelled
from rlike.results.base import Record, Statistic
from rlike.stats.describe.inputs import vector


@dataclass(frozen=True, repr=False, eq=False)
class BoxCox(WithAxes, Record):
    """The log-likelihood `y` at each power `x`, the best power, and the axes if it was drawn."""

    x: BareVector
    y: BareVector
    lambda_: Statistic
    conf_int: BareVector

    def _lines(self) -> list[str]:
        low, high = self.conf_int
        return [f"Box-Cox: best lambda {self.lambda_:.3f}, 95% interval {low:.3f} to {high:.3f}"]


@graphical
def boxcox(
    object: WorkingFit | str | Formula,
    lambda_: Any = None,
    plotit: bool = True,
    *,
    interp: bool | None = None,
    data: Any = None,
    **graphics: Unpack[LinePlot],
) -> BoxCox:
    """Find the power of the response that suits the model best, and plot the profile.

    `lambda_` is the powers to try, by default -2 to 2 in steps of 0.1. With `interp`, which
    plotting implies, the profile has 100 points over their range.

    >>> boxcox(lm("Volume ~ log(Height) + log(Girth)", data=trees), plotit=False)
    Box-Cox: best lambda -0.067, 95% interval -0.242 to 0.110
    """
    is_fit = isinstance(object, WorkingFit)
    if is_fit and data is not None and data is not object.source.current_data():  # type: ignore[union-attr]
        raise ArgumentError("data= is not the fit's own. Pass a formula to use other data.")
    rows, _ = tested_rows(object, data, Caller(boxcox), "boxcox")
    powers = np.arange(-20, 21) / 10 if lambda_ is None else np.unique(vector(lambda_, "lambda_"))
    if len(powers) < 3 or not np.isfinite(powers).all():
        raise ArgumentError("lambda_ must have three finite powers or more.")
    with np.errstate(all="ignore"):
        likelihoods = _profile(rows, powers)
    if not np.isfinite(likelihoods).all():
        raise ArgumentError("lambda_ has powers that are too large for this response.")
    curve = scipy.interpolate.CubicSpline(powers, likelihoods)
    candidates = np.concatenate([powers, curve.derivative().roots(extrapolate=False)])
    best = candidates[np.nanargmax(curve(candidates))]
    cut = curve(best) - scipy.special.chdtri(1, 0.05) / 2
    crossings = curve.solve(cut, extrapolate=False)
    bounds = [
        max(crossings[crossings < best], default=np.nan),
        min(crossings[crossings > best], default=np.nan),
    ]
    if plotit and len(powers) < 100 if interp is None else interp:
        powers = np.linspace(powers[0], powers[-1], 100)
        likelihoods = curve(powers)
    result = BoxCox(
        unlabelled(powers), unlabelled(likelihoods), Statistic(best), unlabelled(np.array(bounds))
    )
    if not plotit:
        return result
    style, guide = styled(graphics, lwd=1.3), marks.line_style({"lty": "dotted"})
    ax = canvas.fresh_axes(style)
    marks.line(ax, powers, likelihoods, style)
    ax.axhline(cut, **guide)
    canvas.hold_limits(ax)
    for power in (bounds[0], best, bounds[1]):
        ax.plot([power] * 2, [ax.get_ylim()[0], curve(power)], **guide)
    ax.annotate("95%", (powers[0], cut), (0, 3), textcoords="offset points")
    return result.on(surround.finish(ax, style, (None, "λ", "log-Likelihood")))


def _profile(rows: WorkingRows, powers: np.ndarray) -> np.ndarray:
    fit, response = rows.fit, rows.frame.responses()[0]
    if rows.frame.offset is not None or not fit.df_residual:
        raise ArgumentError("boxcox() needs a model with residuals and with no offset.")
    if (lowest := response.min()) <= 0:
        raise DataError(
            f"The response {fit.terms.response!r} must be positive, but it goes down to {lowest:g}."
        )
    # Dividing by the geometric mean makes the Jacobian the same for all powers.
    relative = response / np.exp(np.log(response[rows.counted]).mean())

    def transformed(span: slice) -> np.ndarray:
        values = scipy.special.boxcox(relative[span], powers[:, None])
        return np.asarray(values if rows.roots is None else values * rows.roots[span])

    def sums(basis: np.ndarray, span: slice) -> np.ndarray:
        values = transformed(span)
        return np.vstack([np.square(values).sum(axis=1), basis @ values.T])

    totals = sum(rows.map_basis(sums), np.zeros(1))
    # A difference below the rounding error of its terms is that of an exact fit.
    rss = np.maximum(totals[0] - np.square(totals[1:]).sum(axis=0), np.spacing(totals[0]))
    return np.asarray(-fit.nobs / 2 * np.log(rss))
