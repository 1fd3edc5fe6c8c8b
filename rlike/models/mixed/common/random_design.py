"""From the bars and the rows to the columns of Z.

Each term's effects are recombined to be uncorrelated and of size 1 in the data. All later stages
work in that basis, so that neither the units nor the origin of a predictor can matter.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.text_checks import check_spellings, check_texts
from rlike.engine.least_squares.triangle import column_norms, merge, triangle
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError, FormulaError, warn
from rlike.language.formulas.deparse import deparse
from rlike.language.values.exact import refuse_rounded
from rlike.models.mixed.common.bars import Bar, bars_of
from rlike.models.mixed.common.control import Control
from rlike.models.mixed.common.grouping import Groups

# A direction with a singular value below this keeps too few of its 16 digits to be an effect.
_ALIASED = 1e-11


@dataclass(frozen=True, eq=False)
class RandomTerm:
    bar: Bar
    design: Design
    # This matrix times the recombined effects gives the effects in the user's units.
    basis: np.ndarray
    span: slice  # The term's positions among the effects of all terms.


@dataclass(frozen=True, eq=False)
class GroupingFactor:
    """All the terms that share one set of groups."""

    groups: Groups
    terms: tuple[RandomTerm, ...]

    @cached_property
    def span(self) -> slice:
        return slice(self.terms[0].span.start, self.terms[-1].span.stop)

    @cached_property
    def width(self) -> int:
        return int(self.span.stop - self.span.start)

    @property
    def size(self) -> int:
        """Its number of columns in Z."""
        return self.width * len(self.groups)

    def within(self, term: RandomTerm) -> slice:
        return slice(term.span.start - self.span.start, term.span.stop - self.span.start)

    def fill(self, out: np.ndarray, frame: ModelFrame, rows: slice) -> np.ndarray:
        """Write the values that multiply each effect, on some rows."""
        for term in self.terms:
            if term.design.terms.terms:
                block = DesignMatrix(term.design, frame).block(rows)
                np.matmul(term.basis.T, block, out=out[self.within(term)])
            else:
                out[self.within(term)] = term.basis
        return out


@dataclass(frozen=True, eq=False)
class RandomDesign:
    """The random terms, without any rows. They are in lme4's order: the most groups first."""

    factors: tuple[GroupingFactor, ...]
    terms: tuple[tuple[GroupingFactor, RandomTerm], ...]

    @property
    def counts(self) -> dict[str, int]:
        return {factor.groups.name: len(factor.groups) for factor in self.factors}

    @property
    def theta_names(self) -> list[str]:
        """lme4's names for the entries of each term's triangular root, column by column."""
        names = []
        for factor, term in self.terms:
            for a, b in combinations_with_replacement(term.design.names, 2):
                names.append(".".join([factor.groups.name, *dict.fromkeys([b, a])]))
        return names

    def root_of(self, theta: np.ndarray) -> np.ndarray:
        """A root of the whole covariance, in the terms' own bases, from lme4's `theta`."""
        root, values = np.zeros((self.factors[-1].span.stop,) * 2), iter(theta)
        for _, term in self.terms:
            upper = np.zeros_like(term.basis)
            for place in combinations_with_replacement(range(len(upper)), 2):
                upper[place] = next(values)
            root[term.span, term.span] = np.linalg.pinv(term.basis) @ upper.T
        return root


class _GroupSurvey(NamedTuple):
    groups: list[Groups]
    triangles: list[np.ndarray]  # The triangle of each term's weighted columns.


def random_design(source: RowSource, control: Control, is_linear: bool) -> RandomDesign:
    """The random terms of the formula, checked against the data.

    With `is_linear`, the bases use the weights, and a random effect for each row is refused by
    default, since it could not be told from the residual.
    """
    fixed, rows = source.recipe.design, source.census.observations
    if not (bars := bars_of(fixed.terms)):
        raise FormulaError(
            f"{fixed.terms} has no random effect. Add one, such as (1 | group), or use "
            f"{'lm' if is_linear else 'glm'}()."
        )
    # In lme4, `contrasts` applies to X alone.
    request = replace(source.recipe.request, contrasts={})
    slopes = {label for bar in bars for label in bar.terms.predictors} - {*fixed.terms.predictors}
    check_texts(sorted(slopes), fixed.prototypes, source.census.levels)
    designs = [Design(bar.terms, fixed.prototypes, request) for bar in bars]
    groupings = list(dict.fromkeys(bar.variables for bar in bars))
    check_spellings({label for one in groupings for label in one}, fixed.prototypes)
    survey = source.reduce(partial(_survey, groupings, designs, is_linear), _merge_surveys)
    groups = dict(zip(groupings, survey.groups, strict=True))
    counts = [len(groups[bar.variables]) for bar in bars]
    order = list(range(len(bars)))
    if counts != sorted(counts, reverse=True):
        order = sorted(order, key=counts.__getitem__)[::-1]
    placed: dict[int, tuple[GroupingFactor, RandomTerm]] = {}
    factors, end = [], 0
    for grouping in dict.fromkeys(bars[place].variables for place in order):
        terms = {}
        for place in (place for place in order if bars[place].variables == grouping):
            _check(bars[place], groups[grouping], designs[place].width, rows, control, is_linear)
            start, end = end, end + designs[place].width
            basis = _basis(
                survey.triangles[place] / np.sqrt(rows if is_linear else source.census.rows)
            )
            terms[place] = RandomTerm(bars[place], designs[place], basis, slice(start, end))
        factors.append(GroupingFactor(groups[grouping], tuple(terms.values())))
        placed |= {place: (factors[-1], term) for place, term in terms.items()}
    return RandomDesign(tuple(factors), tuple(placed[place] for place in order))


def _survey(
    groupings: list[tuple[str, ...]], designs: list[Design], is_weighted: bool, matrix: DesignMatrix
) -> _GroupSurvey:
    frame, prototypes = matrix.frame, matrix.design.prototypes
    weights = frame.weights if is_weighted else None
    for label in sorted({label for one in groupings for label in one}):
        refuse_rounded(label, frame.variables[label])

    def piece(block: np.ndarray, rows: slice) -> np.ndarray:
        return triangle((block if weights is None else block * np.sqrt(weights[rows])).T)

    def columns(design: Design) -> np.ndarray:
        if not design.terms.terms:
            return np.sqrt([[len(frame) if weights is None else weights.sum()]])
        effects = DesignMatrix(design, frame)
        return merge((piece(effects.block(rows), rows) for rows in effects.runs()), triangular=True)

    groups = [Groups.of({label: prototypes[label] for label in one}, frame) for one in groupings]
    return _GroupSurvey(groups, list(map(columns, designs)))


def _merge_surveys(parts: list[_GroupSurvey]) -> _GroupSurvey:
    groups, triangles = (zip(*field, strict=True) for field in zip(*parts, strict=True))
    return _GroupSurvey(list(map(Groups.merge, groups)), list(map(merge, triangles)))


def _basis(upper: np.ndarray) -> np.ndarray:
    """The matrix that makes a triangle's columns orthonormal. Aliased directions become zero."""
    if upper.shape == (1, 1) and upper[0, 0]:
        return np.asarray(1 / np.abs(upper))
    norms = column_norms(upper)
    norms[norms == 0] = 1
    _, sizes, directions = np.linalg.svd(upper / norms)
    return np.asarray(directions.T / np.where(sizes > _ALIASED, sizes, np.inf) / norms[:, None])


def _check(
    bar: Bar, groups: Groups, width: int, rows: int, control: Control, is_linear: bool
) -> None:
    if len(groups) < 2:
        raise DataError(
            f"The grouping factor {groups.name!r} has only one level on the rows in use, so "
            f"there is no variance between its groups. Remove {deparse(bar.node)}."
        )
    most = rows - is_linear
    if len(groups) > most:
        _object(
            control.check_nobs_vs_nlev,
            f"The grouping factor {groups.name!r} has a level for each of the {rows} rows, so its "
            f"variance cannot be told from the residual variance. Remove {deparse(bar.node)}.",
        )
    if width > 1 and width * len(groups) > most:
        _object(
            control.check_nobs_vs_nRE,
            f"{deparse(bar.node)} has {width} effects in each of {len(groups)} groups, but there "
            f"are only {rows} rows, so it cannot be told from the residual. Use fewer slopes.",
        )


def _object(action: str, message: str) -> None:
    if action == "stop":
        raise DataError(message)
    if action != "ignore":
        warn(message)
