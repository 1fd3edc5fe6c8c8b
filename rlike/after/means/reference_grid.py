"""A reference grid together with what its means inherit from the fit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rlike.after.coefficients.chosen_covariance import either_vcov
from rlike.after.means.averaging import marginal_rows, stated_numbers
from rlike.after.means.basis import Basis
from rlike.after.means.combinations import Combinations
from rlike.after.means.grid_levels import GridLevels, Kept, check_variables
from rlike.after.means.grids import Grid, ModelGrid, PredictionGrid, TableGrid, TrendGrid
from rlike.after.means.linear_functions import Functions
from rlike.after.means.means_table import MeansList, MeansTable
from rlike.after.means.model_basis import ModelBasis, basis_for
from rlike.after.means.nesting import Nesting, Nests
from rlike.after.means.scales import LOGARITHM
from rlike.after.means.shown import Shown
from rlike.errors import ArgumentError, choose, listing
from rlike.fits.capabilities import Estimates
from rlike.language.formulas.syntax import Node, names_in
from rlike.language.values.kinds import Matrix

MOST_ROWS = 10_000  # The default of rg.limit in R's emmeans.


class GridOptions(NamedTuple):
    """The arguments of `ref_grid` that need the fit."""

    at: Mapping[str, Any] | None = None
    cov_reduce: Any = None
    cov_keep: Kept = 2
    nesting: Nests = "auto"
    vcov: Any = None
    vcov_: Any = None
    of_model: Mapping[str, Any] = {}  # The model's own keywords.
    offset: float | str | None = None

    def given(self) -> list[str]:
        changed = (
            name
            for name, value, usual in zip(self._fields, self, GridOptions(), strict=True)
            if name != "of_model" and (type(value) is not type(usual) or value != usual)
        )
        return [*changed, *self.of_model]


@dataclass(frozen=True, eq=False)
class ReferenceGrid:
    grid: Grid
    template: Functions  # Means inherit all of this except its rows and their labels.
    limit: int

    @classmethod
    def of(
        cls,
        object: Any,
        caller: Callable[..., Any],
        options: GridOptions,
        limit: int,
        regrid: str | None = None,
        usual_reducer: Any = None,
    ) -> "ReferenceGrid":
        """From a fit, or from a table that was made of one."""
        function = caller.__name__
        if not isinstance(object, MeansTable | MeansList) or function in ("ref_grid", "emtrends"):
            model = basis_for(caller, object, options.of_model)
            reference = cls(*_model_grid(object, model, options, usual_reducer), limit)
        elif given := options.given():
            raise ArgumentError(f"{listing(given)} needs the fit, not a table that was made of it.")
        else:
            reference = cls.of_functions(Shown.by(object, function).functions, limit)
        if regrid is None:
            return reference
        return cls.of_functions(on_response_scale(reference.whole(), regrid), limit)

    @classmethod
    def of_functions(cls, functions: Functions, limit: int) -> "ReferenceGrid":
        functions = functions.without_unused_levels()
        grid = TableGrid(functions.levels, functions.cells, functions.rows)
        nesting = functions.nesting.among(functions.levels, functions.cells)
        return cls(grid, replace(functions, nesting=nesting, pairs=None, nulls=None), limit)

    def means(self, shown: Sequence[str], weights: Any = "equal") -> Functions:
        nesting = self.template.nesting
        nested = nesting.with_parents(name for name in shown if name in nesting.parents)
        return self._averaged(list(dict.fromkeys([*nested, *shown])), weights)

    def _averaged(self, shown: Sequence[str], weights: Any) -> Functions:
        template, levels = self.template, self.grid.levels
        cells, rows = marginal_rows(self.grid, shown, weights, template.nesting, self.limit)
        averaged = [name for name, own in levels.items() if len(own) > 1 and name not in shown]
        averaged.sort(
            key=lambda name: sum(name in one for one in template.nesting.parents.values())
        )
        return replace(
            template,
            rows=rows,
            levels={name: levels[name] for name in shown if not isinstance(levels[name], Matrix)},
            cells=Combinations(cells.codes, np.full(len(rows), np.nan)),
            averaged=(*template.averaged, *averaged),
        )

    def whole(self) -> Functions:
        """Every row of the grid, with the weight of its data."""
        functions, counts = self._averaged(list(self.grid.levels), "equal"), self.grid.counts()
        codes = functions.cells.codes
        weights = np.append(counts.weights, 0)[counts.places(codes, len(functions))]
        return replace(functions, cells=Combinations(codes, weights))

    def trends(
        self, var: str, measure: Node, step: float | None, regrid: str | None
    ) -> "ReferenceGrid":
        assert isinstance(self.grid, ModelGrid)
        variables, names = self.grid.variables, list(dict.fromkeys(names_in(measure)))
        check_variables("var", names, variables.levels)
        name = names[0] if len(names) == 1 else None
        if name is None or name in variables.factors or isinstance(variables.levels[name], Matrix):
            raise ArgumentError(
                f"var must be one numeric predictor, or a function of one, not {var!r}."
            )
        values = variables.summaries[variables.labels[name]]
        step = (values.high - values.low) / 1000 if step is None else step  # As in ?emtrends.
        grid = TrendGrid(self.grid, name, measure, step)
        if regrid is not None and self.template.scale:
            before, after = (replace(self, grid=one).whole() for one in (self.grid, grid.moved))
            both = replace(before, rows=np.vstack([before.rows, after.rows]))
            ends = on_response_scale(both, regrid)
            changes = np.subtract(*np.split(ends.rows, 2)[::-1])
            rows = changes / grid.steps[before.cells.codes[name], None]
            return self.of_functions(replace(ends, rows=rows, heading=f"{var}.trend"), self.limit)
        return replace(
            self, grid=grid, template=replace(self.template, heading=f"{var}.trend", scale=None)
        )


def _model_grid(
    fit: Estimates, model: ModelBasis, options: GridOptions, usual: Any
) -> tuple[Grid, Functions]:
    variables = GridLevels(
        fit, model, options.at or {}, options.cov_reduce, options.cov_keep, usual
    )
    constants = None if options.offset is None else stated_numbers(options.offset, "offset")
    if constants is not None and not (len(constants) == 1 and np.isfinite(constants[0])):
        raise ArgumentError("offset must be one finite number.")
    if constants is not None and model.column_aliasing is None:
        raise ArgumentError(
            f"offset has no use with {fit.description}: it has no linear predictor."
        )
    kind = ModelGrid if model.predictions is None else PredictionGrid
    template = Functions(
        Basis.of(fit, model, either_vcov(options.vcov, options.vcov_)),
        heading=model.heading,
        scale=model.scale,
        df_method=model.df_method,
        caveat=model.caveat,
        nesting=Nesting.of(variables, options.nesting),
        terms=tuple(
            frozenset(name for label in term for name in variables.needs[label])
            for term in fit.terms.terms
        ),
    )
    return kind(variables, None if constants is None else constants[0]), template


def on_response_scale(functions: Functions, transform: str) -> Functions:
    """Replace each function by the tangent of its back-transformation."""
    kind = choose("regrid", transform, ("response", "mu", "unlink", "log"))
    if kind == "log":
        functions = on_response_scale(functions, "response")
        if ((means := functions.basis.estimates(functions.rows)) <= 0).any():
            raise ArgumentError("Some estimates are not above 0, so they have no logarithm.")
        return replace(functions.transformed(np.log(means), 1 / means), scale=LOGARITHM)
    scale = functions.scale
    if scale is None:
        return functions
    scale = scale if kind == "response" else scale.link or scale
    if scale.steps is None:
        raise ArgumentError(f"The response's transformation, {scale.name}(), cannot be undone.")
    undone = functions.transformed(*scale.undone(functions.rows @ functions.basis.coefficients))
    return replace(undone, scale=None, heading=scale.label)
