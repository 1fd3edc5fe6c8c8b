"""The exact derivatives of glmer's likelihood, against differences and dense algebra."""

import numpy as np
import pytest

import rlike
from rlike.fits.families.distributions import Observed
from rlike.models.mixed.generalised import precision
from rlike.models.mixed.generalised.columns import FactorRows, RandomColumns
from rlike.models.mixed.generalised.laplace import Movement
from rlike.models.mixed.generalised.modes import Parameters, Problem
from rlike.models.mixed.generalised.quadratic import EXACT, LocalQuadratic, evaluate, on_axes
from rlike.models.mixed.generalised.response import Response

ROWS = 600
FAMILIES = {
    **{link: (rlike.binomial(link), 0) for link in ("logit", "probit", "cloglog", "cauchit")},
    "poisson": (rlike.poisson(), 1),
    "sqrt": (rlike.poisson("sqrt"), 3),
    "negative binomial": (rlike.negative_binomial(2), 1),
    "gamma": (rlike.Gamma("log"), 1),
    "inverse": (rlike.Gamma(), 3),
    "inverse gaussian": (rlike.inverse_gaussian(), 4),
    "identity": (rlike.inverse_gaussian("identity"), 4),
    "normal": (rlike.gaussian("log"), 1),
}
# Each factor's grouping and its number of effects.
STRUCTURES = {
    "intercept": {"g": 1},
    "slopes": {"g": 3},
    "nested": {"fine": 2, "g": 1, "top": 2},
    "crossed": {"g": 2, "h": 2, "k": 1},
    "both": {"fine": 1, "g": 2, "top": 1, "h": 2, "k": 1},
}


def example(name, structure, nodes=1, slope_only=False):
    random = np.random.default_rng(1)
    family, centre = FAMILIES[name]
    fine = np.sort(np.concatenate([np.arange(120), random.integers(120, size=ROWS - 120)]))
    codes = {"fine": fine, "g": fine // 2, "top": fine // 24}
    codes |= {"h": random.integers(14, size=ROWS), "k": random.integers(4, size=ROWS)}
    factors = []
    for group, width in STRUCTURES[structure].items():
        values = random.normal(size=(width, ROWS))
        values[0] = values[0] if slope_only else 1
        factors.append(FactorRows(codes[group], codes[group].max() + 1, values))
    fixed = np.array([np.ones(ROWS), random.normal(size=ROWS)])
    mu = family.linkinv(centre + 0.2 * fixed[1] + 0.2 * random.normal(size=60)[codes["g"]])
    if family.family == "binomial":
        y = random.binomial(3, mu) / 3
    else:
        y = (
            random.poisson(mu) * 1.0
            if family.distribution.reaches_bounds
            else random.gamma(20, mu / 20)
        )
    observed = Observed(y, random.uniform(1, 3, ROWS), None, random.normal(size=ROWS) / 20, False)
    response = Response(family, observed, name == "negative binomial")
    columns = RandomColumns(factors)
    order, nested = precision.elimination_order(
        [one.codes for one in factors], [w * g for w, g in columns.shapes]
    )
    assert order == sorted(order)
    plan = precision.Plan(columns, nested) if len(factors) > 1 else None
    problem = Problem(response, fixed, columns, plan, columns.spans, nodes)
    rows, places, _ = problem.free_entries
    directions = np.eye(columns.width)[rows, :, None] * np.eye(columns.width)[places, None]
    root = directions.transpose(1, 2, 0) @ np.where(rows == places, 0.3, 0.1)
    return (
        problem,
        Parameters(root, -1.0, np.array([centre, 0.2]), np.zeros(columns.size)),
        directions,
    )


def check(problem, parameters, directions):
    count, has_spread = len(directions), problem.response.has_spread

    def at(step):
        moved = parameters._replace(
            root=parameters.root + directions.transpose(1, 2, 0) @ step[:count],
            spread=parameters.spread + step[count] * has_spread,
            fixed=parameters.fixed + step[-2:],
        )
        with np.errstate(all="ignore"):
            point = evaluate(problem, moved, EXACT)
            return point.value, *point.derivatives(Movement(point, directions))

    way = np.random.default_rng(2).normal(size=count + has_spread + 2)
    (_, gradient, hessian), above, below = at(0 * way), at(1e-5 * way), at(-1e-5 * way)
    assert gradient @ way == pytest.approx((above[0] - below[0]) / 2e-5, rel=1e-6)
    changes = (above[1] - below[1]) / 2e-5
    np.testing.assert_allclose(hessian @ way, changes, atol=2e-6 * np.abs(changes).max())


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize(
    ("structure", "nodes"), [("slopes", 1), ("intercept", 1), ("intercept", 2)]
)
def test_derivatives_of_each_family(name, structure, nodes):
    check(*example(name, structure, nodes))


def test_derivatives_of_quadrature_over_a_slope():
    check(*example("probit", "intercept", 5, slope_only=True))


@pytest.mark.parametrize("structure", ["nested", "crossed", "both"])
@pytest.mark.parametrize(
    ("limit", "value"), [("_DENSE_SHARE", 0), ("_DENSE_SHARE", 1), ("_ALL_DENSE", 1000)]
)
def test_several_factors(structure, limit, value, monkeypatch):
    monkeypatch.setattr(precision, limit, value)
    problem, parameters, directions = example("cloglog", structure)
    check(problem, parameters, directions)
    columns, weights = problem.columns, problem.response.observed.weights
    scaled = columns.z.on_rows(columns.times(parameters.root, np.eye(columns.size)))
    dense = np.eye(columns.size) + scaled * weights @ scaled.T
    found = problem.precision(parameters.root, columns.products.sums(weights))
    assert found.log_determinant == pytest.approx(np.linalg.slogdet(dense)[1], rel=1e-12)
    np.testing.assert_allclose(found.solve(dense[:3]), np.eye(3, columns.size), atol=1e-12)


@pytest.mark.parametrize("name", ["poisson", "probit", "gamma"])
def test_the_hessian_follows_the_fixed_effects_where_they_are_modes(name):
    problem, parameters, _ = example(name, "crossed", nodes=0)
    here = LocalQuadratic(evaluate(problem, on_axes(problem, parameters), EXACT))
    step = 1e-3 * np.random.default_rng(2).normal(size=here.count)
    above, below = (
        evaluate(problem, here.parameters_after(one), EXACT).value for one in (step, -step)
    )
    value, _, hessian, *_ = here.slopes
    assert step @ hessian @ step == pytest.approx(above + below - 2 * value, rel=1e-4)
