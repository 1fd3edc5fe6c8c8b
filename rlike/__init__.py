"""R's modelling for Python: R's numbers, in R's layout."""

import inspect as _inspect
import typing as _typing

from rlike import datasets as datasets
from rlike.after.coefficients.public import *
from rlike.after.glht.public import *
from rlike.after.hypotheses.public import *
from rlike.after.influence.public import *
from rlike.after.means.public import *
from rlike.after.multiplicity.public import *
from rlike.after.prediction.public import *
from rlike.after.reports.public import *
from rlike.after.robust.public import *
from rlike.after.selection.public import *
from rlike.arguments.matching import checked as _checked
from rlike.checks.public import *
from rlike.errors import ArgumentError as ArgumentError
from rlike.errors import DataError as DataError
from rlike.errors import FormulaError as FormulaError
from rlike.errors import MissingExtraError as MissingExtraError
from rlike.errors import RlikeError as RlikeError
from rlike.errors import RlikeWarning as RlikeWarning
from rlike.fits.families.public import *
from rlike.fits.public import *
from rlike.generics import glance as glance
from rlike.generics import summary as summary
from rlike.generics import tidy as tidy
from rlike.language.evaluation.not_built import no_such_name as _no_such_name
from rlike.language.public import *
from rlike.models.aov.public import *
from rlike.models.categories.public import *
from rlike.models.glm.public import *
from rlike.models.ivreg.public import *
from rlike.models.lm.public import *
from rlike.models.loess.public import *
from rlike.models.mixed.public import *
from rlike.models.nls.public import *
from rlike.models.survival.public import *
from rlike.plots.base.public import *
from rlike.plots.fits.public import *
from rlike.settings import options as options
from rlike.stats.describe.public import *
from rlike.stats.distributions.public import *
from rlike.stats.htests.public import *
from rlike.stats.random.public import *
from rlike.stats.reading.public import *

__version__ = "0.5.0"

_public = {
    name: one
    for name, one in globals().items()
    if not name.startswith("_") and not _inspect.ismodule(one)
}
for _name, _one in _public.items():
    # A generic checks its own arguments, against the method that it chooses.
    if _inspect.isfunction(_one) and not hasattr(_one, "methods"):
        globals()[_name] = _one = _checked(_one)
        _one.__module__, _one.__qualname__ = "rlike", _name  # Where pickle finds it.
__all__ = [name for name in _public if name not in ("df", "dt")]  # Users' own names for data.

if not _typing.TYPE_CHECKING:  # Checkers should still catch a misspelt name.

    def __getattr__(name: str) -> None:
        raise _no_such_name(name, list(_public))
