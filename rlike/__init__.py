"""R's modelling for Python: R's numbers, in R's layout."""

from rlike import datasets as datasets
from rlike.arguments import matching as _matching
from rlike.checks import *
from rlike.describe import *
from rlike.distributions import *
from rlike.distributions import df as df
from rlike.distributions import dt as dt
from rlike.errors import ArgumentError as ArgumentError
from rlike.errors import DataError as DataError
from rlike.errors import FormulaError as FormulaError
from rlike.errors import MissingExtraError as MissingExtraError
from rlike.errors import RlikeError as RlikeError
from rlike.errors import RlikeWarning as RlikeWarning
from rlike.fits import *
from rlike.formulas.terms import as_formula as as_formula
from rlike.generics import glance as glance
from rlike.generics import summary as summary
from rlike.generics import tidy as tidy
from rlike.htests import *
from rlike.inference import *
from rlike.means import *
from rlike.models.aov import *
from rlike.models.glm import *
from rlike.models.lm import *
from rlike.models.lmer import *
from rlike.plots import *
from rlike.reports import *
from rlike.settings import options as options

__version__ = "0.1.0"
_public = [name for name, value in globals().items() if callable(value)]
globals().update({name: _matching.exported(name, globals()[name]) for name in _public})
__all__ = [name for name in _public if name not in ("df", "dt")]  # Users' own names for data.
