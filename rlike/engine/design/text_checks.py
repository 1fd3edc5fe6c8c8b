"""Catching text that was meant as something other than a factor."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

from rlike.errors import DataError, listing
from rlike.language.values.kinds import Factor, Value

_MANY_LEVELS = 20  # More than a scale of ratings has.
_SAMPLE = 200  # Enough levels to say what most of them are like.
# These are compiled on first use, since most fits have no text.
_PLAIN = r"\s*[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?|[iI]nf)\s*"
_DIGITS = r"(?:\d{1,3}(?:[.,'\s]\d{2,3})*[.,'\s]\d{3}|\d+)(?:[.,]\d*)?|[.,]\d+"
_WRITTEN = (  # As people write a number: -1.234,5 or $12 or 5 mg.
    rf"\s*[-+−(]?[$€£¥₹]?\s?-?(?P<digits>{_DIGITS})(?:[eE][-+]?\d+)?\)?"
    r"(?:(?P<gap>\s*)(?P<unit>[%‰$€£¥₹]|[^\W\d_][^\s_]*|°\s?\w?))?\s*"
)
_UNITS = (
    r"[%‰$€£¥₹]|°.*|(?:[kcmµμun]?[gm]|mcg|[dcmµμu]?l|lbs?|oz|in|ft|mi|ms|s|secs?|mins?|h|hrs?|yrs?"
    r"|(?:second|minute|hour|day|week|month|year)s?|mph|ppm|kcal|usd|eur|gbp)(?:/\w+)?\.?"
)
_NOT_A_UNIT = r"\d+(?:st|nd|rd|th|0s|\s?[A-Z])"  # 1st, the 1990s, class 3 G.
_STEP = r"\s*(?:[<>≤≥]=?\s?\d[\d.]*|\d[\d.]*\s?(?:\+|or \w+|(?:[-–]|to)\s?\d[\d.]*))\s*"
_MARK = (
    r"\s*(?:[-–—.?*_]*|None|(?i:<?n[./]?[adkr]\.?>?|nan|null|nil|\(?(?:miss(?:ing)?|blank)\)?"
    r"|unk(?:nown)?|undefined|refused|don'?t know|no (?:data|answer)|not \w+|#\w[\w/]*[!?]?))\s*"
)
_DATE = (
    r"\d{1,4}([-/.])(?:\d\d?|[A-Za-z]{3})\1\d{2,4}(?!\d)(?s:.*)"
    r"|(?:\d\d? )?[A-Za-z]{3,9}\.? (?:\d\d?,? )?\d{4}\n?"
)
_PERIOD = r"\d{4}(?:-\d\d|Q\d)|\d\d:\d\d:\d\d(?:\.\d+)?"
_INVISIBLE = dict.fromkeys([*range(32), *map(ord, "\u200b\ufeff\u00ad")])
_WITHOUT_UNITS = "Remove the units and convert it with pd.to_numeric()"
_TO_NUMBERS = "Convert it with pd.to_numeric() (or see read_csv's na_strings= and dec=)"


def check_texts(labels: Iterable[str], prototypes: Mapping[str, Value]) -> list[str]:
    """Refuse text that is probably dirty, and return warnings for text that is doubtful."""
    return [
        warning
        for label, column in _texts(labels, prototypes)
        if (warning := _check_text(label, column))
    ]


def check_spellings(labels: Iterable[str], prototypes: Mapping[str, Value]) -> None:
    """For names of groups, which may well be numbers: refuse only two spellings of one."""
    for label, column in _texts(labels, prototypes):
        _refuse_twins(label, column.levels)


def check_groups(label: str, groups: Value) -> None:
    """The same for a column, of which only the levels that occur count."""
    if isinstance(groups, Factor) and groups.kind == "text":
        _refuse_twins(label, groups.without_unused_levels().levels)


def converted_texts(
    labels: Iterable[str], prototypes: Mapping[str, Value]
) -> Iterator[tuple[str, str]]:
    """The text that Dask may have made out of Python objects, and the message for each."""
    for label, column in _texts(labels, prototypes):
        if any(_mostly(pattern, column.levels, 1) for pattern in (_PLAIN, _DATE, _PERIOD)):
            problem = f"holds {listing(column.levels, 3)}, as Dask stores numbers and dates that"
            fix = "Give it a numeric or datetime type, as with .astype(float)"
            yield label, _message(label, f"{problem} are Python objects", fix)


def _texts(labels: Iterable[str], prototypes: Mapping[str, Value]) -> list[tuple[str, Factor]]:
    factors = [(label, one) for label in labels if isinstance(one := prototypes[label], Factor)]
    return [(label, one) for label, one in factors if one.kind == "text" and one.levels]


def _message(label: str, problem: str, fix: str) -> str:
    return f"{label!r} is text that {problem}. {fix}, or write factor({label}) for categories."


def _mostly(pattern: str, levels: Sequence[str], share: float = 0.501) -> bool:
    sample = levels[:: max(1, len(levels) // _SAMPLE)]
    return sum(map(bool, map(re.compile(pattern).fullmatch, sample))) >= share * len(sample)


def _check_text(label: str, column: Factor) -> str | None:
    levels = column.levels
    if column.stands_for:
        raise DataError(
            f"{label!r} holds {column.stands_for}, such as {levels[0]}. Convert it to timestamps "
            f"or numbers for a trend, or write factor({label}) for categories."
        )
    _refuse_twins(label, levels)
    if _mostly(_DATE, levels):
        problem = f"looks like dates, such as {levels[0]!r}, so each gets its own coefficient"
        warning = _message(label, problem, "Convert it with pd.to_datetime()")
        return warning if len(levels) > _MANY_LEVELS else None
    return _check_numbers(label, levels) or _check_blanks(label, levels)


def _check_blanks(label: str, levels: Sequence[str]) -> str | None:
    if "" in levels:
        fix = 'If it means NA, read the file with na_strings=["NA", ""]'
        return _message(label, "has '' as a level of its own", fix)
    if all(level.startswith(" ") for level in levels):
        fix = "Read the file with strip_white=True"
        raise DataError(_message(label, f"starts with a space, as in {levels[0]!r}", fix))
    return None


def _check_numbers(label: str, levels: Sequence[str]) -> str | None:
    if len(levels) > _SAMPLE and not _mostly(_WRITTEN, levels):
        return None
    odd = [level for level in levels if not re.fullmatch(_PLAIN, level)]
    marks = [level for level in odd if re.fullmatch(_MARK, level)]
    dressed = _dressed_numbers(odd, len(levels) - len(marks))
    known = {*marks, *dressed}
    words = [level for level in odd if level not in known]
    count = len(levels) - len(marks) - len(words)  # Of the levels that are numbers.
    is_scale = all(re.fullmatch(_STEP, one) for one in words) and not any(
        "." in level for level in levels
    )
    if count <= len(words) or (not odd and len(levels) <= _MANY_LEVELS and not _repeat(levels)):
        return None
    first, *others = [*marks, *dressed, *words] or _repeat(levels) or levels
    cause = f"{first!r} is not a number" if odd else f"{first!r} is stored as text"
    cause += f" (likewise {listing(others, 4)})" * bool(others)
    has_units = any((match := re.fullmatch(_WRITTEN, level)) and match["unit"] for level in dressed)
    holds, fix = ("numbers with units", _WITHOUT_UNITS) if has_units else ("numbers", _TO_NUMBERS)
    message = _message(label, f"mostly holds {holds}: {cause}", fix)
    is_limit = bool(words) and not is_scale and all(word.strip()[0] in "<>≤≥" for word in words)
    if marks or dressed or not odd or is_limit or len(levels) > _MANY_LEVELS:
        raise DataError(message)
    return None if is_scale else message


def _dressed_numbers(odd: list[str], count: int) -> list[str]:
    """Numbers with separators, with a known unit, or with a word that most of `count` share."""
    matches = [
        match
        for level in odd
        if (match := re.fullmatch(_WRITTEN, level)) and not re.fullmatch(_NOT_A_UNIT, level)
    ]
    shared = Counter(match["unit"] for match in matches)

    def is_unit(match: re.Match[str]) -> bool:
        if not (unit := match["unit"]) or re.fullmatch(_UNITS, unit.lower()):
            return True
        is_apart = match["gap"] or not match["digits"].isdigit() or (unit[1:] and unit.islower())
        return bool(is_apart) and shared[unit] > max(1, count / 2)

    return [match.string for match in matches if is_unit(match)]


def _repeat(numbers: Sequence[str]) -> list[str]:
    """Spellings of one number, such as 1 and 1.0."""
    return _alike(numbers, list(map(Decimal, numbers))) if len(numbers) <= _MANY_LEVELS else []


def _refuse_twins(label: str, levels: Sequence[str]) -> None:
    plain = levels
    if not ((joined := "".join(levels)).isascii() and joined.isprintable()):
        plain = [unicodedata.normalize("NFKC", level).translate(_INVISIBLE) for level in levels]
    if twins := _alike(levels, ["".join(one.casefold().split()).rstrip(".") for one in plain]):
        problem = f"has levels that differ only in case, spaces or dots: {listing(twins)}"
        raise DataError(_message(label, problem, "Clean them, as with .str.strip().str.lower()"))


def _alike(levels: Sequence[str], keys: Sequence[object]) -> list[str]:
    if len(set(keys)) == len(keys):
        return []
    groups: dict[object, list[str]] = {}
    for level, key in zip(levels, keys, strict=True):
        groups.setdefault(key, []).append(level)
    return [level for group in groups.values() if len(group) > 1 for level in group]
