"""The one number formatter: shared digits, fixed against scientific notation, p-values."""

import math
import struct
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlike.settings import settings

# R tells NA (missing) from NaN (undefined) by the bits of the float. In pandas every NaN means
# missing, so here it is the undefined value that carries the mark.
_UNDEFINED_BITS = b"\x7f\xf8\x00\x00\x00\x00\x07\xa3"
UNDEFINED: float = struct.unpack(">d", _UNDEFINED_BITS)[0]
EPSILON = sys.float_info.epsilon
# Up to this many numbers are formatted as lists, since arrays would add a sixth to the time of a
# small fit and its summary. On a long column, lists would be too slow.
_FEW_NUMBERS = 200


def is_missing(value: float) -> bool:
    """Whether a value is R's NA, as opposed to a number or R's NaN."""
    return value != value and struct.pack(">d", abs(value)) != _UNDEFINED_BITS


def nan_as_undefined(values: ArrayLike) -> np.ndarray:
    """Mark the NaNs of a calculation so that they print as NaN, not as NA."""
    return np.where(np.isnan(values), UNDEFINED, values)


def format_numbers(
    values: Sequence[float] | np.ndarray,
    digits: int | None = None,
    *,
    min_decimals: int = 0,
    first: int | None = None,
    scipen: int = 0,
) -> list[str]:
    """Format numbers to one width, with the decimals that show each to `digits` digits.

    With `first`, only that many are formatted, in the layout that suits them all.
    """
    if not (size := len(values)):
        return []
    if size > _FEW_NUMBERS:
        array = np.asarray(values)
        finite = array[np.isfinite(array)]
        sizes, lowest = np.sort(np.abs(finite)), finite.min(initial=0)
        sizes, shown = sizes[np.diff(sizes, prepend=0) > 0], array[:first].tolist()
    else:
        values = values.tolist() if isinstance(values, np.ndarray) else values
        finite, shown = list(filter(math.isfinite, values)), values[:first]
        sizes, lowest = sorted(filter(None, {*map(abs, finite)})), min(finite or [0])  # type: ignore[assignment]
    width, style = _layout(
        sizes, lowest, digits or settings.digits, min_decimals, scipen or settings.scipen
    )
    if len(finite) == size:
        # Adding 0.0 turns -0.0 into 0.0.
        cells = [value + 0.0 for value in shown] if 0 in shown else shown
        return (f"%{width}{style}," * len(cells) % tuple(cells)).split(",")[:-1]
    words = [f"%{style}" % (v + 0.0) if math.isfinite(v) else _word(v) for v in shown]
    width = max([width if len(finite) else 0, *map(len, words)])
    return [word.rjust(width) for word in words]


def format_number(value: float, digits: int | None = None) -> str:
    if not math.isfinite(value):
        return _word(value)
    sizes = [abs(value)] if value else []
    _, style = _layout(sizes, value, digits or settings.digits, 0, settings.scipen)
    return f"%{style}" % (value + 0.0)


def format_general(value: float, digits: int) -> str:
    """C's %g, which R uses for the statistics under a summary."""
    return (f"{value:.{digits}g}" if math.isfinite(value) else _word(value)).rjust(digits + 1)


def number_label(value: float) -> str:
    """A number as the name of a level or as part of a formula: 15 digits."""
    if isinstance(value, int):
        return str(value)
    return format_number(value, 15)


def _word(value: float) -> str:
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    return "NA" if is_missing(value) else "NaN"


def _layout(
    sizes: Any, lowest: float, digits: int, min_decimals: int, scipen: int
) -> tuple[int, str]:
    """The width and % conversion for rising `sizes`: fixed, unless scientific is narrower."""
    significant, decimals, exponent, pattern = 1, 0, 2, f"%#.{digits - 1}e"
    for size in sizes:
        mantissa, _, written = (pattern % size).partition("e")
        needed, power = len(mantissa.rstrip("0")) - 1, int(written)
        if needed > significant:
            significant = needed
        if needed - power - 1 > decimals:
            decimals = needed - power - 1
        if power <= -100:
            exponent = 3
        if significant == digits and decimals >= digits - power - 1:
            break  # The rest are larger, so they cannot need more digits.
    whole = _whole_digits(sizes[-1], digits) if len(sizes) else 1
    scientific = significant + (significant > 1) + 2 + (3 if whole > 100 else exponent)
    if lowest < 0:
        whole, scientific = max(whole, _whole_digits(-lowest, digits) + 1), scientific + 1
    if whole + decimals + (decimals > 0) > scientific + scipen:
        return scientific, f".{significant - 1}e"
    if min_decimals > decimals:
        decimals = min_decimals
    return whole + decimals + (decimals > 0), f".{decimals}f"


def _whole_digits(size: float, digits: int) -> int:
    """The digits before the point, after rounding."""
    if size < 9.5:
        return 1
    return len(f"{size:.{max(0, digits - len(str(int(size))))}f}".partition(".")[0])


def round_number(value: float, decimals: int) -> float:
    """R's `round`: the nearer of the two neighbouring decimals, and the even one on a tie."""
    scale = 10.0 ** min(decimals, 308)
    if not abs(scaled := value * scale) < 1e15 or decimals > 308:
        return value
    steps = math.floor(scaled)
    below, above = steps / scale, (steps + 1) / scale
    lean = (above - value) - (value - below)
    return below if lean > 0 or (lean == 0 and steps % 2 == 0) else above


def round_decimals(values: ArrayLike, decimals: int) -> np.ndarray:
    """`round_number` for arrays. NumPy agrees with it, except at ties and at the extremes."""
    exact = np.asarray(values, dtype=float)
    with np.errstate(all="ignore"):
        rounded, scaled = np.round(exact, decimals), np.abs(exact) * 10.0 ** min(decimals, 308)
        doubtful = (np.abs(scaled % 1 - 0.5) <= 1e-15 * scaled) | np.isinf(scaled)
    distinct, places = np.unique(exact[doubtful], return_inverse=True)
    rounded[doubtful] = np.array([round_number(one, decimals) for one in distinct.tolist()])[places]
    return rounded


def round_significant(values: ArrayLike, digits: int) -> np.ndarray:
    """R's `signif`."""
    exact = np.asarray(values, dtype=float)
    with np.errstate(all="ignore"):
        decimals = max(1, digits) - 1 - np.floor(np.log10(np.abs(exact)))
        up, down = 10 ** np.maximum(decimals, 0), 10 ** np.maximum(-decimals, 0)
        rounded = np.rint(exact * up / down) / up * down
    return np.where(np.isfinite(rounded), rounded, exact)


def zap_small(values: Sequence[float], digits: int) -> list[float]:
    """Round so that what is tiny beside the largest value becomes zero."""
    largest = max(map(abs, filter(math.isfinite, values)), default=0.0)
    decimals = max(0, math.floor(digits - math.log10(largest) + 0.5)) if largest else digits
    return [round_number(value, decimals) for value in values]


def format_p_values(values: Sequence[float], digits: int, floor: float = EPSILON) -> list[str]:
    """Format p-values: the small ones apart from the rest, and the tiniest as `< 2e-16`.

    The bound keeps two digits fewer, unless that would make it the widest entry. These rules are
    those that R's output shows in tests/printing/p_values.tsv.
    """
    smallest_fixed = 1e-4 if digits > 1 else 1e-3
    fixed = [p for p in values if p >= max(smallest_fixed, floor)]
    small = [p for p in values if floor <= p < smallest_fixed]
    shown: dict[float, str] = {}
    for group in filter(None, (fixed, small)):
        shown.update(zip(group, format_numbers(group, digits), strict=True))
    if not any(p < floor for p in values):
        return [shown.get(p, "NA") for p in values]
    widest = max(map(len, shown.values()), default=0)
    floor_digits = max(1, digits - 2)
    if shown and floor_digits + 6 > widest:
        floor_digits = max(1, widest - 7)
    gap = "" if floor_digits == 1 and widest <= 6 else " "
    bound = f"<{gap}{format_number(floor, floor_digits)}"
    return [bound if p < floor else shown.get(p, "NA") for p in values]
