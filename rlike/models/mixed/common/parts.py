"""lme4's `getME` and `rePCA`, which show the root of the random effects' covariance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from rlike.dispatch import method
from rlike.errors import ArgumentError, listing
from rlike.fits.extract import sigma
from rlike.generics import summary
from rlike.models.mixed.common.model import MixedModel, fixef
from rlike.models.mixed.common.variances import triangular_root
from rlike.printing import layout
from rlike.printing.numbers import format_numbers
from rlike.results.base import Fields, Record
from rlike.results.tables import Table, UnnamedVector, Vector, labels
from rlike.settings import settings


def _relative_root(fit: MixedModel, term: Any) -> np.ndarray:
    return triangular_root(fit.term_root(term)) / (fit.residual_deviation or 1)


def _theta(fit: MixedModel) -> Vector:
    roots = (_relative_root(fit, term) for _, term in fit.random.terms)
    values = np.concatenate([root.T[np.triu_indices(len(root))] for root in roots])
    return Vector(values, labels(fit.random.theta_names))


_PARTS: dict[str, Callable[[Any], Any]] = {
    "theta": _theta,
    "fixef": fixef,
    "beta": lambda fit: UnnamedVector(fixef(fit).to_numpy()),
    "sigma": sigma,
    "glmer.nb.theta": lambda fit: getattr(fit, "theta", None),
}


def getME(object: MixedModel, name: str | Sequence[str]) -> Any:
    """A part of a mixed model, or a list of several: "theta", "fixef", "beta" or "sigma".

    "theta" has the entries of each term's triangular root, for `lmer` in units of sigma. From
    `glmer_nb`, "glmer.nb.theta" is the negative binomial's theta.

    >>> getME(lmer("Reaction ~ Days + (1 | Subject)", data=sleepstudy), "theta").round(3)
    Subject.(Intercept)
                  1.198
    """
    if not isinstance(name, str):
        return Fields({one: getME(object, one) for one in name})
    if name not in _PARTS:
        raise ArgumentError(
            f"getME() gives {listing(_PARTS)}, not {name!r}. See also model_matrix(), ranef(), "
            "fitted() and VarCorr()."
        )
    if (part := _PARTS[name](object)) is None:
        raise ArgumentError(f"{name!r} is a part of a fit from glmer_nb() only.")
    return part


def _numbered(count: int, form: str) -> list[str]:
    return [form.format(place + 1) for place in range(count)]


@dataclass(frozen=True, repr=False, eq=False)
class Components(Record):
    """The principal components of one grouping factor's random effects."""

    sdev: UnnamedVector
    rotation: Table

    def _lines(self) -> list[str]:
        size = len(self.sdev)
        return [
            f"Standard deviations (1, .., p={size}):",
            repr(self.sdev),
            "",
            f"Rotation (n x k) = ({size} x {size}):",
            repr(self.rotation),
        ]


@dataclass(frozen=True, repr=False, eq=False)
class ComponentsSummary(Components):
    importance: Table

    def _lines(self) -> list[str]:
        table, digits = self.importance, settings.fewer_digits(3)
        cells = [format_numbers(column.tolist(), digits) for _, column in table.items()]
        return ["Importance of components:", *layout.matrix(list(table.index), list(table), cells)]


class FactorComponents(Fields):
    """The result of `rePCA`: the components of each grouping factor."""

    def _lines(self) -> list[str]:
        return [*super()._lines(), 'attr(,"class")', '[1] "prcomplist"']


def rePCA(x: MixedModel) -> FactorComponents:
    """The principal components of each factor's random effects, for `lmer` in units of sigma.

    A component with no variance shows that fewer random effects would fit as well.

    >>> rePCA(lmer("Reaction ~ Days + (Days | Subject)", data=sleepstudy)).Subject.sdev.round(3)
    [1] 0.967 0.231
    """
    result = FactorComponents()
    for factor in x.random.factors:
        root = scipy.linalg.block_diag(*(_relative_root(x, term) for term in factor.terms))
        axes, sizes, _ = np.linalg.svd(root)
        sizes[sizes < 1e-14 * sizes[0]] = 0
        rotation = Table(axes + 0.0, _numbered(len(root), "[{},]"), _numbered(len(root), "[,{}]"))
        result[factor.groups.name] = Components(UnnamedVector(sizes), rotation)
    return result


@method(summary, FactorComponents)
def _summarise(x: FactorComponents) -> Fields:
    result = Fields()
    for name, one in x.items():
        sizes = one.sdev.to_numpy()
        with np.errstate(invalid="ignore"):
            shares = sizes**2 / (sizes**2).sum()
        rows = "Standard deviation", "Proportion of Variance", "Cumulative Proportion"
        values = np.array([sizes, shares.round(5), shares.cumsum().round(5)])
        result[name] = ComponentsSummary(
            one.sdev, one.rotation, Table(values, list(rows), one.rotation.columns)
        )
    return result
