"""From functions to their table of estimates, intervals and tests, with its notes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rlike.after.coefficients.wald import interval
from rlike.after.means.linear_functions import Functions
from rlike.after.means.means_table import MeansTable
from rlike.after.means.scales import Scale
from rlike.after.multiplicity.adjustments import StatisticFamily
from rlike.after.multiplicity.p_values import P_METHODS, adjusted_p
from rlike.errors import ArgumentError, warn
from rlike.printing.numbers import format_number, nan_as_undefined

_HYPOTHESES = {0: "equivalence", 1: "noninferiority", -1: "nonsuperiority"}


def tabulate(functions: Functions, *, is_summary: bool = False) -> MeansTable:
    return Inference(functions).table(is_summary=is_summary)


@dataclass
class Inference:
    """Each quantity is on the scale of the linear predictor, and NaN where it is not estimable."""

    functions: Functions

    def __post_init__(self) -> None:
        functions, basis = self.functions, self.functions.basis
        self.view = view = functions.view
        self.estimates = basis.estimates(functions.rows)
        self.known = known = ~np.isnan(self.estimates)
        self.errors, self.df = np.full((2, len(functions)), np.nan)
        self.errors[known] = basis.errors(functions.rows[known])
        self.df[known] = view.df or basis.contrast_df(functions.rows[known])
        self.groups = functions.groups()

    @cached_property
    def scale(self) -> Scale | None:
        """The scale to back-transform from, if that is asked for and can be done."""
        scale = self.functions.scale
        if scale is None or scale.steps is None or self.view.type == "link":
            return None
        return scale.link if self.view.type == "mu" and scale.link else scale

    @cached_property
    def method(self) -> str:
        """The adjustment that was asked for, or Sidak's where that one does not hold."""
        method, pairs = self.view.adjust, self.functions.pairs
        if max(map(len, self.groups)) == 1:
            return "none"
        if method in ("tukey", "scheffe", "dunnettx") and (self.view.side or self.view.delta):
            reason = "is for two-sided tests"
        elif method == "tukey" and not (
            pairs is not None
            and len(self.groups) == len(set(pairs.tolist()))
            and not any(np.ptp(pairs[rows]) for rows in self.groups)
        ):
            reason = "is for all pairs of one set of means"
        else:
            return method
        warn(f'adjust="{method}" {reason}, so "sidak" is used.')
        return "sidak"

    @cached_property
    def families(self) -> list[tuple[np.ndarray, StatisticFamily]]:
        """Each group's rows that can be tested. Without an adjustment, groups do not matter."""
        basis, found = self.functions.basis, []
        for group in [np.arange(len(self.known))] if self.method == "none" else self.groups:
            rows = group[(self.errors[group] > 0) & (self.df[group] > 0)]
            own = self.functions.rows[rows]
            covariance = basis.covariance(own) if self.method == "mvt" else None
            rank = len(basis.independent(own)) if self.method == "scheffe" else 0
            family = StatisticFamily(self.method, self.df[rows], self.view.side, covariance, rank)
            found.append((rows, family))
        return found

    def bounds(self) -> np.ndarray:
        margins = np.where(self.errors == 0, 0, np.nan)
        for rows, family in self.families:
            margins[rows] = family.critical_values(self.view.level) * self.errors[rows]
        return interval(self.estimates, margins, self.view.side)

    def tests(self) -> tuple[np.ndarray, np.ndarray]:
        """The statistics and their p-values."""
        view, departures = self.view, self.estimates - self.functions.null_values
        is_equivalence = view.delta and not view.side
        if is_equivalence:
            departures = np.abs(departures) - view.delta
        elif view.delta:
            departures = departures + view.side * view.delta
        with np.errstate(all="ignore"):
            statistics = departures / self.errors
        p_values = np.where(np.isinf(statistics), view.side * np.sign(statistics) < 0, np.nan)
        for rows, family in self.families:
            family = replace(family, side=-1) if is_equivalence else family
            p_values[rows] = family.p_values(statistics[rows])
        if self._crosses:
            if len(set(map(len, self.groups))) > 1:
                raise ArgumentError("cross_adjust needs the same number of tests in each group.")
            for rows in np.transpose(self.groups):
                p_values[rows] = adjusted_p(p_values[rows], view.cross_adjust)
        return statistics, p_values

    @property
    def _crosses(self) -> bool:
        return self.view.cross_adjust != "none" and len(self.groups) > 1

    def undone(self, values: np.ndarray) -> np.ndarray:
        return self.scale.undone(values)[0] if self.scale else values

    def _shown_bounds(self) -> np.ndarray:
        """A falling inverse swaps the ends. An end beyond its pole, as in 1/x, is unbounded."""
        bounds = self.bounds()
        if not self.scale:
            return bounds
        (ends, _), (centres, slopes) = self.scale.undone(bounds), self.scale.undone(self.estimates)
        low, high = np.where(slopes < 0, ends[::-1], ends)
        finite = np.isfinite(self.errors)
        low[finite & ~(low <= centres)], high[finite & ~(high >= centres)] = -np.inf, np.inf
        return np.array([low, high])

    def columns(self) -> dict[str, np.ndarray]:
        functions, view = self.functions, self.view
        estimates, errors = self.estimates, self.errors
        if self.scale:
            estimates, slopes = self.scale.undone(estimates)
            errors = errors * np.abs(slopes)
        heading = self.scale.label if self.scale else functions.heading
        if functions.scale and view.type != "link" and not self.scale:
            heading = "response"
        columns = {heading: estimates, "SE": errors, "df": self.df}
        is_normal = np.isinf(self.df[self.known]).all()
        if view.intervals:
            names = ("asymp.LCL", "asymp.UCL") if is_normal else ("lower.CL", "upper.CL")
            columns |= zip(names, self._shown_bounds(), strict=True)
        if view.tests:
            if (nulls := self.undone(self.functions.null_values)).any():
                columns["null"] = nulls
            columns["z.ratio" if is_normal else "t.ratio"], columns["p.value"] = self.tests()
        for name in columns.keys() - {"null"}:
            columns[name] = np.where(self.known, nan_as_undefined(columns[name]), np.nan)
        return columns

    def table(self, *, is_summary: bool) -> MeansTable:
        functions = self.functions
        labels = functions.shown_labels()
        flags = {"is_summary": is_summary, "adjusted": self.view.tests and self.method != "none"}
        return MeansTable.of(labels, self.columns(), self.view.by, self.notes(), functions, **flags)

    def notes(self) -> list[str]:
        functions, view = self.functions, self.view
        notes: list[Any] = []
        if averaged := ", ".join(functions.averaged):
            which = "some or all of the" if functions.uneven else "the"
            notes.append(f"Results are averaged over {which} levels of: {averaged}")
        notes += [functions.caveat, *(() if view.df else functions.remarks)]
        if (source := functions.df_method) and functions.inherits_df:
            source = f"inherited from {source} when re-gridding"
        if view.df or source:
            notes.append(f"Degrees-of-freedom method: {'user-specified' if view.df else source}")
        notes.append(self._scale_note())
        if view.intervals:
            notes.append(f"Confidence level used: {format_number(view.level, 15)}")
            method = "bonferroni" if self.method in P_METHODS[:-1] else self.method
            notes.append(self._adjustment("Conf-level", method, "estimates"))
            if scale := self.scale:
                notes.append(f"Intervals are back-transformed from the {scale.long_name} scale")
        return list(filter(None, notes + (self.test_notes() if view.tests else [])))

    def test_notes(self) -> list[str]:
        view, notes = self.view, [self._adjustment("P value", self.method, "tests")]
        if self._crosses:
            across = f"{view.cross_adjust} method for {len(self.groups)} tests"
            notes.append(f"Cross-group P-value adjustment: {across}")
        if view.delta:
            threshold = f"a threshold of {format_number(view.delta, 5)}"
            notes.append(f"Statistics are tests of {_HYPOTHESES[view.side]} with {threshold}")
        if view.side or view.delta:
            notes.append(f"P values are {'right' if view.side > 0 else 'left'}-tailed")
        if self.scale:
            notes.append(f"Tests are performed on the {self.scale.long_name} scale")
        return list(filter(None, notes))

    def _scale_note(self) -> str | None:
        scale = self.functions.scale
        if self.functions.left_on:
            return (
                f"Note: contrasts are still on the {self.functions.left_on} scale. Consider using\n"
                "      regrid() if you want contrasts of back-transformed estimates."
            )
        if scale is None or self.scale:
            return None
        if self.view.type != "link":
            return f'Unknown transformation "{scale.name}": no transformation done'
        name = (scale.link or scale).long_name
        return f"Results are given on the {name} (not the response) scale."

    def _adjustment(self, what: str, method: str, things: str) -> str | None:
        if method == "none":
            return None
        families = [family for _, family in self.families]
        family, varies = families[0], len({(len(one.df), one.rank) for one in families}) > 1
        if method == "tukey":
            size = f"comparing a family of {format_number(max(family.means, 2), 3)} estimates"
            detail = f"for {'varying family sizes' if varies else size}"
        elif method == "scheffe":
            detail = "with rank (varies)" if varies else f"with rank {family.rank}"
        else:
            detail = f"for {'varying numbers of' if varies else max(len(family.df), 1)} {things}"
        return f"{what} adjustment: {method} method {detail}"
