"""R's modelling for Python: R's numbers, in R's layout."""

from rlike import datasets as datasets
from rlike.loading import public_names as _public_names

__version__ = "0.3.0"
_names = _public_names()
globals().update(_names)
__all__ = [name for name in _names if name not in ("df", "dt")]  # Users' own names for data.
