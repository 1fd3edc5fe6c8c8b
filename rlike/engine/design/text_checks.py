"""Text in a model is a factor, unless it was plainly meant as something else. Then it is refused.

A few values that each repeat are labels, whatever they look like. `factor(x)` takes any text.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal

from rlike.errors import DataError, listing
from rlike.language.formulas.deparse import quote
from rlike.language.values.kinds import Factor, Value

_FEW = 20  # More levels than a scale of ratings or a set of treatments has.
_SAMPLE = 200  # Enough levels to say what most of them are like.
_NUMBER = re.compile(r"\s*[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?|[iI]nf)\s*")
# A number as people write it: -1.234,5 or $12 or 5 mg.
_AMOUNT = re.compile(
    r"\s*[-+−(]?[$€£¥₹]?\s?-?(?P<digits>\d+(?:[.,'\s]\d{2,3})*(?:[.,]\d*)?|[.,]\d+)"
    r"(?:[eE][-+]?\d+)?\)?(?:-|(?P<unit>\s*(?:[%‰$€£¥₹]|[^\W\d_][^\s_]*|°\s?\w?)))?\s*"
)
_UNIT = re.compile(r"[^\d\s.,'()+−-]")
# Other ways to write a negative number, each with the step that mends it.
_NEGATIVES = {
    r"−": 'apply .str.replace("−", "-") for the minus signs',
    r"^\s*\(": 'apply .str.replace("(", "-").str.replace(")", "") for negatives in brackets',
    r"\d-\s*$": r'apply .str.replace(r"(.+)-", r"-\1", regex=True) for the final minus signs',
}
_SEPARATOR = re.compile(r",\d|\d['\s]\d|\..*\.\d")
# These patterns show which mark is the decimal one. In 1,874 the comma could be either kind.
_DECIMAL_COMMA = re.compile(r",(?:\d\d?|\d{4,})\D*$|[.'\s]\d{3},|\.\d{3}\.|(?<!\d)0,")
_DECIMAL_POINT = re.compile(r",\d+[.,]")
# A step of a scale: <1 or 3+ or 3-5 or 3 or more.
_STEP = re.compile(r"\s*(?:[<>≤≥]=?\s?\d+|\d+\s?(?:\+|or \w+|(?:[-–]|to)\s?\d+))\s*")
_MARK_FOR_NA = re.compile(
    r"\s*(?:[-–—.?*_]*|<?n[./]?[adkr]\.?>?|nan|null|nil"
    r"|\(?(?:miss(?:ing)?|blank)\)?|#\w[\w/]*[!?]?)\s*",
    re.IGNORECASE,
)
# These are marks for NA among bare numbers, but may be real answers among other labels.
_NO_ANSWER = re.compile(
    r"\s*(?:none|unk(?:nown)?|undefined|refused|don'?t know|no (?:data|answer)|not \w+)\s*",
    re.IGNORECASE,
)
_DATE = re.compile(
    r"\d{1,4}([-/.])(?:\d\d?|[A-Za-z]{3})\1\d{2,4}(?!\d)(?s:.*)"
    r"|(?:\d\d? )?[A-Za-z]{3,9}\.? (?:\d\d?,? )?\d{4}"
)
_PERIOD = re.compile(r"\d{4}(?:-\d\d|Q\d)|\d\d:\d\d:\d\d(?:\.\d+)?")
_CHROMOSOME = re.compile(r"[1-9]\d?|[XYWZ]|XY|MT?")
_INVISIBLE = dict.fromkeys([*range(32), *map(ord, "\u200b\ufeff\u00ad")])


def level_counts(column: Value) -> Counter[str]:
    """How often each value of a text column occurs, if it has few. Partitions' counts add up."""
    if isinstance(column, Factor) and column.kind == "text" and len(column.used_levels()) <= _FEW:
        return +Counter(dict(zip(column.levels, column.counts().tolist(), strict=True)))
    return Counter()


def check_texts(
    labels: Iterable[str], prototypes: Mapping[str, Value], counts: Mapping[str, Counter[str]]
) -> None:
    """Refuse the variables that are dirty text. `counts` has each one's `level_counts`."""
    for label, column in _texts(labels, prototypes):
        levels = column.levels
        if column.stands_for:
            problem = f"holds {column.stands_for}, such as {levels[0]}"
            raise _refusal(label, problem, "For a trend, convert it to timestamps or numbers")
        _check_spelling(label, levels)
        if all(level.startswith(" ") for level in levels):
            problem = f"starts with a space, as in {levels[0]!r}"
            raise _refusal(label, problem, "Read the file with strip_white=True")
        if not label.startswith(("format(", "as.character(")):  # These ask for labels.
            # What made a column text may stand on a row that is left out as incomplete.
            seen = counts.get(label, Counter())
            levels = tuple(dict.fromkeys([*levels, *seen]))
            once = [level for level, count in seen.items() if count == 1]
            are_labels = len(levels) <= _FEW and 2 * len(once) <= len(levels)
            if not are_labels and _mostly(_DATE, levels):
                problem = f"is text that looks like dates, such as {levels[0]!r}"
                fix = f'For a trend, write as.Date({label}) with its format, such as "%d/%m/%Y"'
                raise _refusal(label, problem, fix)
            if len(levels) <= _FEW or _mostly(_AMOUNT, levels):
                _check_numbers(label, levels, once, are_labels)


def check_spellings(labels: Iterable[str], prototypes: Mapping[str, Value]) -> None:
    """For names of groups, which may well be numbers: refuse only blanks and two spellings."""
    for label, column in _texts(labels, prototypes):
        _check_spelling(label, column.levels)


def check_groups(label: str, groups: Value) -> None:
    """As `check_spellings`, for one column. Only the levels that occur count."""
    if isinstance(groups, Factor) and groups.kind == "text":
        _check_spelling(label, groups.used_levels())


def check_not_objects(label: str, column: Value) -> None:
    """Dask turns Python objects into text. Refuse text that may have been numbers or dates."""
    if not (isinstance(column, Factor) and column.kind == "text" and column.levels):
        return
    is_alike = any(all(map(one.fullmatch, column.levels)) for one in (_NUMBER, _DATE, _PERIOD))
    if is_alike and not _are_codes(column.levels):
        problem = (
            f"is text such as {listing(column.levels, 3)}, which is how Dask stores numbers and "
            "dates that are Python objects"
        )
        raise _refusal(label, problem, "Give it a numeric or datetime type, as with .astype(float)")


def _texts(labels: Iterable[str], prototypes: Mapping[str, Value]) -> list[tuple[str, Factor]]:
    factors = [(label, one) for label in labels if isinstance(one := prototypes[label], Factor)]
    return [(label, one) for label, one in factors if one.kind == "text" and one.levels]


def _refusal(label: str, problem: str, fix: str) -> DataError:
    return DataError(f"{label!r} {problem}. {fix}, or write factor({label}) for categories.")


def _check_spelling(label: str, levels: Sequence[str]) -> None:
    """Refuse blank cells, and levels that differ only in case, spaces or a final dot."""
    visible = levels
    if not ((joined := "".join(levels)).isascii() and joined.isprintable()):
        visible = [unicodedata.normalize("NFKC", level).translate(_INVISIBLE) for level in levels]
    if not all(map(str.strip, visible)):
        fix = 'If they are missing, read the file with na_strings=["NA", ""], strip_white=True'
        raise _refusal(label, "has blank cells, which would be a level of their own", fix)
    keys = ["".join(one.casefold().split()).rstrip(".") for one in visible]
    is_simple = len({level.strip().lower() for level in levels}) == len(set(keys))
    cleaner = ".str.strip().str.lower()" if is_simple else ".replace({wrong: right})"
    _refuse_twins(label, levels, keys, "case, spaces or dots", cleaner)


def _refuse_twins(
    label: str, levels: Sequence[str], keys: Sequence[object], what: str, cleaner: str
) -> None:
    uses = Counter(keys)
    if twins := [level for level, key in zip(levels, keys, strict=True) if uses[key] > 1]:
        raise DataError(
            f"{label!r} has levels that differ only in {what}: {listing(twins)}. If they are "
            f"real levels, write factor({label}). If not, clean them, as with {cleaner}."
        )


def _check_numbers(label: str, levels: Sequence[str], once: list[str], are_labels: bool) -> None:
    """Refuse measurements, and numbers among which stand marks for NA or stray words."""
    numbers, amounts = _like(_NUMBER, levels), _amounts(levels)
    marks, answers = _like(_MARK_FOR_NA, levels), _like(_NO_ANSWER, levels)
    if len(numbers) + len(marks) + len(answers) == len(levels):
        marks += answers
    strays = [one for one in once if one not in numbers and not _STEP.fullmatch(one)]
    numeric, words = {*numbers, *amounts}, {*levels} - {*numbers, *amounts, *marks}
    if len(numeric) <= len(words - {*strays}) or len(numeric) < len(words):
        return
    if len(levels) <= _FEW:
        _refuse_twins(label, numbers, list(map(Decimal, numbers)), "spelling", "pd.to_numeric()")
    if _are_codes(levels) or (are_labels and not marks and not (numbers and strays)):
        return
    odd = [*marks, *sorted(words)] or sorted(amounts)
    problem = f"holds numbers as text, such as {levels[0]!r}"
    if odd and odd[0] in amounts and _UNIT.search(odd[0]):
        problem = f"holds numbers with units: {listing(odd, 4)}"
    elif odd:
        problem = f"is text that mostly holds numbers, but {odd[0]!r} is not a number"
        problem += f" (likewise {listing(odd[1:], 4)})" * bool(odd[1:])
    raise _refusal(label, problem, _how_to_convert(odd, amounts, numbers))


def advice_for_response(label: str, column: Value) -> str:
    """How to make numbers of a response that is text or a factor."""
    levels = column.used_levels() if isinstance(column, Factor) else ()
    numbers, amounts = _like(_NUMBER, levels), _amounts(levels)
    words = sorted({*levels} - {*numbers, *amounts})
    if 2 * (len(words) - len(_like(_MARK_FOR_NA, words))) > len(levels):
        return f"To model one category, compare with it: {label} == {quote(levels[-1])} ~ x."
    found = f"{words[0]!r} is not a number. " if words else ""
    return f"{found}{_how_to_convert(words or sorted(amounts), amounts, numbers)}."


def _how_to_convert(odd: Sequence[str], amounts: Collection[str], numbers: Sequence[str]) -> str:
    """`odd` are the values that are no plain `numbers`, and `amounts` have separators or units."""
    steps = ["remove the units"] * any(map(_UNIT.search, amounts))
    if not all(map(str.isascii, numbers)):
        steps.append('apply .str.normalize("NFKC") for the wide digits or no-break spaces')
    steps += [step for sign, step in _NEGATIVES.items() if any(re.search(sign, a) for a in amounts)]
    marked = [one for one in amounts if _SEPARATOR.search(one)]
    for_point = """apply .str.replace(r"[,'\\s]", "", regex=True)"""
    for_comma = """apply .str.replace(r"[.'\\s]", "", regex=True).str.replace(",", ".")"""
    if any(map(_DECIMAL_COMMA.search, marked)):
        steps.append(f"{for_comma} for the decimal commas")
    elif any(map(_DECIMAL_POINT.search, marked)) or (marked and "," not in "".join(marked)):
        steps.append(f"{for_point} for the marks between thousands")
    elif marked:
        steps.append(f"{for_point} if commas mark thousands, or {for_comma} if they are decimal")
    converting = ", then ".join([*steps, "convert it with pd.to_numeric()"])
    if not odd or odd[0] in amounts:
        return converting[0].upper() + converting[1:]
    return (
        "Correct it, or drop its row if that is a heading. If it means NA, add it to the reader's "
        # Coercing would make NA of the amounts too.
        + (
            f"na_strings=. Then {converting}"
            if steps
            else 'na_strings= or use pd.to_numeric(errors="coerce")'
        )
    )


def _mostly(pattern: re.Pattern[str], levels: Sequence[str]) -> bool:
    sample = levels[:: max(1, len(levels) // _SAMPLE)]
    return 2 * len(_like(pattern, sample)) > len(sample)


def _like(pattern: re.Pattern[str], levels: Sequence[str]) -> list[str]:
    return list(filter(pattern.fullmatch, levels))


def _amounts(levels: Sequence[str]) -> set[str]:
    """The levels that are numbers with separators or units.

    Names such as "1a", "1b" or "1 Low", "2 High" do not count, since they share no one unit.
    """
    matches = [one for one in map(_AMOUNT.fullmatch, levels) if one]
    matches = [one for one in matches if not _NUMBER.fullmatch(one.string)]
    units = {one["unit"].strip().lower() for one in matches if one["unit"]}
    has_fractions = any(not one["digits"].isdigit() for one in matches)
    return {one.string for one in matches} if len(units) <= 1 or has_fractions else set()


def _are_codes(levels: Sequence[str]) -> bool:
    """Whether the levels are zero-padded codes or chromosomes, of which there may be many."""
    if all(map(str.isdigit, levels)):
        return any(level.startswith("0") and len(level) > 1 for level in levels)
    return "1" in levels and all(map(_CHROMOSOME.fullmatch, levels))
