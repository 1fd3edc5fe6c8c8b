"""The public names of this folder."""

import rlike.models.nls.summary  # noqa: F401
from rlike.models.nls.control import nls_control
from rlike.models.nls.fit import getInitial, nls
from rlike.models.nls.self_start_functions import (
    SSasymp,
    SSasympOff,
    SSasympOrig,
    SSbiexp,
    SSfol,
    SSfpl,
    SSgompertz,
    SSlogis,
    SSmicmen,
    SSweibull,
)

__all__ = [
    "SSasymp",
    "SSasympOff",
    "SSasympOrig",
    "SSbiexp",
    "SSfol",
    "SSfpl",
    "SSgompertz",
    "SSlogis",
    "SSmicmen",
    "SSweibull",
    "getInitial",
    "nls",
    "nls_control",
]
