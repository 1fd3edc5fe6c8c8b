"""What a model tells a table of several fits, beyond its estimates and its `glance`."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from rlike.dispatch import generic, method
from rlike.fits.capabilities import Estimates


class ModelReport(NamedTuple):
    name: str  # Shown when the fits of one table have different names.
    # Further rows, by label. An int is a count. `keep_stat` knows a row by its first word.
    statistics: Mapping[str, float] = MappingProxyType({})
    # If the parameters are several runs of X's columns, a title for each: it gets its own column.
    equations: Sequence[str] = ()


@generic
def model_report(fit: Any) -> ModelReport:
    """A model registers a method if it has more to say than its function's name."""


@method(model_report, Estimates)
def _plain_report(fit: Estimates) -> ModelReport:
    return ModelReport(fit.specification.kind.name)
