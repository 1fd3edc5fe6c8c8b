"""The likelihood of a generalised linear mixed model, as profiles need it."""

import math
from collections.abc import Callable

import numpy as np

from rlike.dispatch import method
from rlike.fits.newton import Derivatives
from rlike.models.mixed.common.intervals import Surface, surfaces
from rlike.models.mixed.generalised.laplace import Movement
from rlike.models.mixed.generalised.model import GeneralisedMixedModel
from rlike.models.mixed.generalised.modes import Parameters
from rlike.models.mixed.generalised.quadratic import EXACT, evaluate


@method(surfaces, GeneralisedMixedModel)
def _surfaces(fit: GeneralisedMixedModel) -> Callable[[int | None], Surface]:
    problem, best, coordinates = fit.problem(), fit.optimum.parameters, fit.coordinates
    columns, has_spread = problem.columns, problem.response.has_spread
    at_best = evaluate(problem, best, EXACT)
    constant = fit.log_likelihood + (at_best.value if at_best else math.nan)

    def surface(place: int | None) -> Surface:
        axes, last = np.eye(fit.rank), best
        if place is not None:  # Rotate β so that its first entry is the chosen coefficient.
            row = coordinates.least_squares.inverse[place]
            axes = np.linalg.qr(row[:, None], mode="complete")[0]
            axes[:, 0] = row / (row @ row)

        def derivatives(
            root: np.ndarray, directions: np.ndarray, others: np.ndarray
        ) -> Derivatives:
            nonlocal last
            root, count = coordinates.in_search_order(root), len(directions)
            spread = others[-1] if has_spread else 0.0
            if not (np.isfinite(root).all() and abs(spread) < 700):
                return Derivatives(math.nan, others, others)
            # Start from modes that reproduce the last random effects, as far as the new Λ can.
            turn = np.linalg.pinv(root, 1e-2) @ last.root
            start = Parameters(
                root, spread, axes @ others[: fit.rank], columns.times(turn, last.effects)
            )
            point = evaluate(problem, start, EXACT) or evaluate(
                problem, start._replace(effects=0 * last.effects), EXACT
            )
            if not point:
                return Derivatives(math.nan, others, others)
            last = point.parameters
            gradient, hessian = point.derivatives(
                Movement(point, coordinates.in_search_order(directions))
            )
            change = np.zeros_like(hessian)  # The search has the spread before β.
            change[:count, :count] = np.eye(count)
            change[count + has_spread :, count : count + fit.rank] = axes
            change[count : count + has_spread, -1] = 1
            return Derivatives(
                constant - point.value, -gradient @ change, change.T @ hessian @ change
            )

        return Surface(
            derivatives, np.array([*np.linalg.solve(axes, best.fixed), *[best.spread] * has_spread])
        )

    return surface
