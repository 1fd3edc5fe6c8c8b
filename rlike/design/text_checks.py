"""Catching text that was meant as something other than a factor."""

import re
from collections.abc import Sequence

from rlike.data.values import Factor, odd_level
from rlike.errors import DataError, listing, warn

_MANY_LEVELS = 20
_NUMBER = re.compile(
    r"\s*[-+−(]?[$€£]?\s?-?[.,]?\d(?:[\d.,' \u00a0\u202f]*\d)?\.?(?:[eE][-+]?\d+)?\s?[%€)]?\s*"
)
_DATE = re.compile(
    r"\d{1,4}([-/.])(?:\d\d?|[A-Za-z]{3})\1\d{2,4}\b|(?:\d\d? )?[A-Za-z]{3,9}\.? (?:\d\d?,? )?\d{4}$"
)


def _mostly(pattern: re.Pattern[str], levels: Sequence[str], *, whole: bool) -> bool:
    sample = levels[:: max(1, len(levels) // 200)]
    test = pattern.fullmatch if whole else pattern.match
    return 2 * sum(test(level) is not None for level in sample) > len(sample)


def check_text(label: str, column: Factor) -> None:
    """Refuse numbers that were read as text, and warn where text may be mistyped."""
    levels = column.levels
    many = len(levels) > _MANY_LEVELS
    keep = f"write factor({label}) if they are categories"
    if _mostly(_DATE, levels, whole=False):
        if many:
            warn(
                f"{label!r} is text that looks like dates, such as {levels[0]!r}, so each date "
                f"gets its own coefficient. Convert it with pd.to_datetime(), or {keep}."
            )
    elif _mostly(_NUMBER, levels, whole=True):
        odd = odd_level(column)
        cause = (
            f"they are stored as text, such as {levels[0]!r}"
            if odd is None
            else f"{odd!r} is not a number"
        )
        message = (
            f"{label!r} is text, though most of its {len(levels):,} distinct values read as "
            f"numbers: {cause}. Convert it with pd.to_numeric() (or read the file again with "
            f"na_values=, decimal= or thousands=), or {keep}."
        )
        if many:
            raise DataError(message)
        if odd is not None:
            warn(message)
    elif len(levels) < 1000:
        spellings: dict[str, list[str]] = {}
        for level in levels:
            spellings.setdefault(level.strip().casefold(), []).append(level)
        if twins := [level for group in spellings.values() if len(group) > 1 for level in group]:
            warn(
                f"{label!r} has levels that differ only in letter case or spaces: {listing(twins)}. "
                f"They are fitted as different groups. Clean them, or {keep}."
            )
