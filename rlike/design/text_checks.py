"""Catching text that was meant as something other than a factor."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from rlike.data.values import Factor, Value, odd_level
from rlike.errors import DataError, listing

_MANY_LEVELS = 20
_NUMBER = re.compile(
    r"\s*[-+−(]?[$€£]?\s?-?[.,]?\d(?:[\d.,' \u00a0\u202f]*\d)?\.?(?:[eE][-+]?\d+)?\s?[%€)]?\s*"
)
_DATE = re.compile(
    r"\d{1,4}([-/.])(?:\d\d?|[A-Za-z]{3})\1\d{2,4}(?!\d)"
    r"|(?:\d\d? )?[A-Za-z]{3,9}\.? (?:\d\d?,? )?\d{4}$"
)


def _mostly(test: Callable[[str], object], levels: Sequence[str]) -> bool:
    sample = levels[:: max(1, len(levels) // 200)]
    return 2 * sum(test(level) is not None for level in sample) > len(sample)


def check_texts(labels: Iterable[str], prototypes: Mapping[str, Value]) -> list[str]:
    """Check the variables that are text, and return the warnings for them."""
    texts = {label: one for label in labels if isinstance(one := prototypes[label], Factor)}
    found = [_check_text(label, one) for label, one in texts.items() if one.kind == "text"]
    return list(filter(None, found))


def _check_text(label: str, column: Factor) -> str | None:
    """Refuse numbers that were read as text. Return a warning if the text may be mistyped."""
    levels = column.levels
    many = len(levels) > _MANY_LEVELS
    keep = f"write factor({label}) if they are categories"
    if _mostly(_DATE.match, levels):
        warning = (
            f"{label!r} is text that looks like dates, such as {levels[0]!r}, so each date "
            f"gets its own coefficient. Convert it with pd.to_datetime(), or {keep}."
        )
        return warning if many else None
    if _mostly(_NUMBER.fullmatch, levels):
        odd = odd_level(column)
        cause = f"{levels[0]!r} is stored as text" if odd is None else f"{odd!r} is not a number"
        message = (
            f"{label!r} is text, though most of its {len(levels):,} distinct values read as "
            f"numbers: {cause}. Convert it with pd.to_numeric() (or read the file again with "
            f"na_values=, decimal= or thousands=), or {keep}."
        )
        if many:
            raise DataError(message)
        return None if odd is None else message
    spellings: dict[str, list[str]] = {}
    for level in levels[:1000]:
        spellings.setdefault(
            " ".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip("."), []
        ).append(level)
    if twins := [level for group in spellings.values() if len(group) > 1 for level in group]:
        return (
            f"{label!r} has levels that differ only in case, spaces or dots: {listing(twins)}. "
            f"They are fitted as different groups. Clean them, or {keep}."
        )
    return None
