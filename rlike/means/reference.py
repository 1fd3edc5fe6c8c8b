"""A reference grid together with what its means inherit from the fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rlike.data.values import Matrix
from rlike.dispatch import require
from rlike.errors import ArgumentError, choose, listing
from rlike.fits.capabilities import LinearPredictor
from rlike.formulas.syntax import Node, names_in
from rlike.inference.chosen_covariance import either_vcov
from rlike.means.averaging import marginal_rows, stated_numbers
from rlike.means.basis import Basis
from rlike.means.combinations import Combinations
from rlike.means.grids import Grid, ModelGrid, TableGrid, TrendGrid
from rlike.means.linear_functions import Functions, View
from rlike.means.means_table import MeansList, MeansTable, functions_of
from rlike.means.nesting import Nesting
from rlike.means.scales import LOGARITHM, family_name, scale_of
from rlike.means.survey import Survey, check_variables

MOST_ROWS = 10_000
_FOR_FITS: dict[str, Any] = {"cov_keep": 2, "nesting": "auto"}  # With their defaults.
_FOR_FITS |= dict.fromkeys(("at", "cov_reduce", "offset", "vcov", "vcov_", "lmer_df"))


@dataclass(frozen=True, eq=False)
class Reference:
    grid: Grid
    like: Functions  # All but its rows and their labels are passed on.
    limit: int

    @classmethod
    def of(
        cls,
        object: Any,
        function: str,
        *,
        usual_reducer: Any = None,
        regrid: str | None = None,
        rg_limit: int = MOST_ROWS,
        **options: Any,
    ) -> "Reference":
        """From a fit, with the options of `ref_grid`, or from a table that was made of one."""
        if not isinstance(object, MeansTable | MeansList) or function in ("ref_grid", "emtrends"):
            fit = require(object, LinearPredictor, function)
            reference = cls(*_model_grid(fit, usual_reducer, **_FOR_FITS | options), rg_limit)
        elif given := [
            name
            for name, value in options.items()
            if type(value) is not type(_FOR_FITS[name]) or value != _FOR_FITS[name]
        ]:
            raise ArgumentError(f"{listing(given)} needs the fit, not a table that was made of it.")
        else:
            reference = cls.of_functions(functions_of(object, function), rg_limit)
        if regrid is None:
            return reference
        return cls.of_functions(on_response_scale(reference.whole(), regrid), rg_limit)

    @classmethod
    def of_functions(cls, functions: Functions, limit: int = MOST_ROWS) -> "Reference":
        functions = functions.without_unused_levels()
        grid = TableGrid(functions.levels, functions.cells, functions.rows)
        nesting = functions.nesting.among(functions.levels, functions.cells)
        return cls(grid, replace(functions, nesting=nesting, pairs=None), limit)

    def means(self, shown: Sequence[str], weights: Any = "equal") -> Functions:
        nesting = self.like.nesting
        nested = nesting.with_parents(name for name in shown if name in nesting.parents)
        return self._averaged(list(dict.fromkeys([*nested, *shown])), weights)

    def _averaged(self, shown: Sequence[str], weights: Any) -> Functions:
        like, levels = self.like, self.grid.levels
        cells, rows = marginal_rows(self.grid, shown, weights, like.nesting, self.limit)
        averaged = [name for name, own in levels.items() if len(own) > 1 and name not in shown]
        averaged.sort(key=lambda name: sum(name in one for one in like.nesting.parents.values()))
        return replace(
            like,
            rows=rows,
            levels={name: levels[name] for name in shown if not isinstance(levels[name], Matrix)},
            cells=Combinations(cells.codes, np.full(len(rows), np.nan)),
            averaged=(*like.averaged, *averaged),
        )

    def whole(self) -> Functions:
        """Every row of the grid, with the weight of its data."""
        functions, counts = self._averaged(list(self.grid.levels), "equal"), self.grid.counts()
        codes = functions.cells.codes
        weights = np.append(counts.weights, 0)[counts.places(codes, len(functions))]
        return replace(functions, cells=Combinations(codes, weights))

    def trends(
        self, var: str, measure: Node, step: float | None, regrid: str | None
    ) -> "Reference":
        assert isinstance(self.grid, ModelGrid)
        survey, names = self.grid.survey, list(dict.fromkeys(names_in(measure)))
        check_variables("var", names, survey.levels)
        if (
            len(names) != 1
            or names[0] in survey.factors
            or isinstance(survey.levels[names[0]], Matrix)
        ):
            raise ArgumentError(
                f"var must be one numeric predictor, or a function of one, not {var!r}."
            )
        spread = survey.spreads[survey.labels[names[0]]]
        step = (spread.high - spread.low) / 1000 if step is None else step
        grid = TrendGrid(self.grid, names[0], measure, step)
        if regrid is not None and self.like.scale:
            before, after = (replace(self, grid=one).whole() for one in (self.grid, grid.moved))
            ends = on_response_scale(
                replace(before, rows=np.vstack([before.rows, after.rows])), regrid
            )
            changes = np.subtract(*np.split(ends.rows, 2)[::-1])
            rows = changes / grid.steps[before.cells.codes[names[0]], None]
            return self.of_functions(replace(ends, rows=rows, heading=f"{var}.trend"), self.limit)
        return replace(self, grid=grid, like=replace(self.like, heading=f"{var}.trend", scale=None))


def _model_grid(
    fit: LinearPredictor,
    usual: Any,
    *,
    at: Any,
    cov_reduce: Any,
    cov_keep: Any,
    offset: float | str | None,
    nesting: Any,
    vcov: Any,
    vcov_: Any,
    lmer_df: str | None,
) -> tuple[Grid, Functions]:
    survey = Survey(fit, at or {}, cov_reduce, cov_keep, usual)
    constants = None if offset is None else stated_numbers(offset, "offset")
    if constants is not None and not (len(constants) == 1 and np.isfinite(constants[0])):
        raise ArgumentError("offset must be one finite number.")
    grid, method = ModelGrid(survey, None if constants is None else constants[0]), fit.df_method
    if lmer_df is not None:
        if method is None:
            raise ArgumentError("lmer_df applies only to a fit from lmer().")
        method = choose("lmer_df", lmer_df.lower(), (method, "asymptotic"))
    df = None
    if method == "asymptotic" or family_name(fit) not in ("gaussian", "Gamma"):
        df = math.inf
    elif type(fit).contrast_df is LinearPredictor.contrast_df:
        df = fit.test_df
    like = Functions(
        Basis.of(fit, either_vcov(vcov, vcov_), df),
        np.empty(0),
        {},
        Combinations.cross([]),
        "prediction",
        View(),
        scale_of(fit),
        remarks=(f"Degrees-of-freedom method: {method}",) if method else (),
        caveat=fit.means_caveat,
        nesting=Nesting.of(survey, nesting),
        terms=tuple(frozenset(piece.needs) for piece in grid.pieces[:-1]),
    )
    return grid, like


def on_response_scale(functions: Functions, transform: str) -> Functions:
    """Replace each function by the tangent of its back-transformation."""
    kind = choose("regrid", transform, ("response", "mu", "unlink", "log"))
    if kind == "log":
        functions = on_response_scale(functions, "response")
        if ((means := functions.basis.estimates(functions.rows)) <= 0).any():
            raise ArgumentError("Some estimates are not above 0, so they have no logarithm.")
        logs = functions.transformed(np.log(means), 1 / means)
        return replace(logs, scale=LOGARITHM)
    scale = functions.scale
    if scale is None:
        return functions
    scale = scale if kind == "response" else scale.link or scale
    if scale.steps is None:
        raise ArgumentError(f"The response's transformation, {scale.name}(), cannot be undone.")
    undone = functions.transformed(*scale.undone(functions.rows @ functions.basis.coefficients))
    return replace(undone, scale=None, heading=scale.label)
