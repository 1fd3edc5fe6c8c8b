"""The functions of continuous distributions, for arguments that name one."""

from collections.abc import Callable
from typing import Any

from rlike.distributions import measurements, normal_theory


def continuous_function(name: str) -> Callable[..., Any]:
    return getattr(normal_theory, name, None) or getattr(measurements, name)  # type: ignore[no-any-return]
