"""From a model's rows to the arrays that the search works on, and back to the user's units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.solve import Solution, solve
from rlike.engine.least_squares.triangle import triangle
from rlike.errors import DataError, listing
from rlike.fits.families.family import Family
from rlike.fits.families.response import observe
from rlike.models.mixed.common.random_design import GroupingFactor, RandomDesign
from rlike.models.mixed.generalised.columns import FactorRows, RandomColumns
from rlike.models.mixed.generalised.modes import Problem
from rlike.models.mixed.generalised.precision import Plan, elimination_order
from rlike.models.mixed.generalised.response import Response
from rlike.numerics.limits import check_cells

# The most random effects in the dense corner. At this size a fit takes a minute and 1.3 GB.
MAX_CROSSED = 3000


@dataclass(frozen=True, eq=False)
class Coordinates:
    """How the search's parameters map to the user's. It holds no rows."""

    random: RandomDesign
    factors: list[GroupingFactor]  # In the order of elimination.
    least_squares: Solution  # The decomposition of X, with prior weights scaled to add up to 1.

    @cached_property
    def places(self) -> np.ndarray:
        """For each row of the search's Λ, its row in the order of `random`."""
        return np.array([at for one in self.factors for at in range(one.span.start, one.span.stop)])

    def in_design_order(self, values: np.ndarray) -> np.ndarray:
        """Reorder a vector, or a matrix like Λ, from the search's order to that of `random`."""
        return np.asarray(values[np.ix_(*[np.argsort(self.places)] * values.ndim)])

    def in_search_order(self, matrices: np.ndarray) -> np.ndarray:
        return np.asarray(matrices[..., self.places[:, None], self.places])


def arrange(
    matrix: DesignMatrix, random: RandomDesign, family: Family, estimates_theta: bool, nodes: int
) -> tuple[Problem, Coordinates, np.ndarray]:
    """The problem, its coordinates, and where its rows are among those in use."""
    frame, everything = matrix.frame, slice(0, len(matrix))
    check_cells(len(matrix), matrix.design.width, "The model matrix of glmer()", 10**8)
    codes = [factor.groups.codes(frame) for factor in random.factors]
    places, nested = elimination_order(codes, [factor.size for factor in random.factors])
    factors = [random.factors[place] for place in places]
    _check_size(factors[:nested], factors[nested:])
    smallest_type = np.min_scalar_type(len(factors[0].groups))  # Short codes sort in linear time.
    order = np.argsort(codes[places[0]].astype(smallest_type), kind="stable")
    columns = RandomColumns(
        [
            FactorRows(
                codes[place].take(order),
                len(factor.groups),
                factor.fill(np.empty((factor.width, len(frame))), frame, everything).take(order, 1),
            )
            for place, factor in zip(places, factors, strict=True)
        ]
    )
    observed = observe(family, matrix)
    by_row: dict[str, Any] = {
        name: one.take(order) for name, one in observed._asdict().items() if np.ndim(one)
    }
    observed = observed._replace(**by_row)
    fixed, least_squares = _standardised(matrix.block(order), observed.weights)
    terms = [
        slice(span.start + factor.within(term).start, span.start + factor.within(term).stop)
        for factor, span in zip(factors, columns.spans, strict=True)
        for term in factor.terms
    ]
    plan = Plan(columns, nested) if len(factors) > 1 else None
    response = Response(family, observed, estimates_theta)
    problem = Problem(response, fixed, columns, plan, terms, nodes)
    return problem, Coordinates(random, factors, least_squares), order


def _check_size(nested: list[GroupingFactor], crossed: list[GroupingFactor]) -> None:
    if (size := sum(factor.size for factor in crossed)) > MAX_CROSSED:
        raise DataError(
            f"{listing(factor.groups.name for factor in crossed)} would cross "
            f"{nested[-1].groups.name!r} with {size:,} random effects, and glmer()'s limit is "
            f"{MAX_CROSSED:,}. Use fewer groups or slopes. If one factor lies within another, "
            "write (1 | outer/inner)."
        )


def _standardised(fixed: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, Solution]:
    """X's kept columns, recombined to be uncorrelated and of size 1."""
    roots = fixed.shape[1] ** -0.5 if weights is None else np.sqrt(weights / weights.sum())
    solution = solve(triangle((fixed * roots).T, overwrite=True), len(fixed))
    return solution.whiten(fixed), solution
