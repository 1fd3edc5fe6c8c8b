"""A file's fields, split by pandas. Where it would put one in the wrong column, it is refused."""

import csv
import io
import re
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError, listing

# Before 3.1, pandas' quick reader of numbers may miss their last digits.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_DIGITS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
_CHECK = "Check sep=, dec=, quote=, header=, skip= and strip_white=."


@dataclass(frozen=True)
class Layout:
    """How a file is written, under R's names."""

    header: bool | None  # None for R's rule: there is one if the first line is one field short.
    sep: str  # Empty for any run of spaces.
    quote: str
    skip: int
    fill: bool
    strip_white: bool
    comment_char: str
    encoding: str


def read_fields(file: Any, layout: Layout, **options: Any) -> tuple[pd.DataFrame, np.ndarray]:
    """The file's table without its empty rows, and each row's place. `options` go to pandas."""
    text, escape = None, None
    if (
        layout.skip
        or len(layout.quote) > 1
        or not (layout.sep and layout.fill)
        or layout.header is None
    ):
        text = _text(file, layout)
        layout = replace(layout, quote=_quote_in_use(text, layout))
        escape = None if layout.sep else _escape_in_use(text, layout.quote)

    def parsed(header: bool | None, **options: Any) -> pd.DataFrame:
        return _parse(
            file if text is None else io.StringIO(text),
            layout.encoding,
            header=0 if header else None,
            sep=layout.sep or r"\s+",
            quotechar=layout.quote or None,
            quoting=csv.QUOTE_MINIMAL if layout.quote else csv.QUOTE_NONE,
            escapechar=escape,
            skipinitialspace=layout.strip_white and layout.sep != " ",
            comment=layout.comment_char or None,
            dtype_backend="numpy_nullable",  # Long whole numbers beside an NA keep their digits.
            **_EXACT_DIGITS,
            **options,
        )

    header = has_labels(parsed(True, nrows=1)) if layout.header is None else layout.header
    frame = parsed(header, **options)
    if layout.sep.strip(" ") and layout.quote:
        _check_quotes(frame, layout)
    _check_separator(frame, layout.sep)
    frame, places = _without_empty_rows(frame)
    _check_long_rows(frame, layout.quote)
    if text is not None and not layout.fill:
        _check_short_rows(frame, text, layout)
    return frame, places


def is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.StringDtype)


def has_labels(frame: pd.DataFrame) -> bool:
    """As in R, a first field that the header does not name is the row's label."""
    return len(frame) > 0 and not isinstance(frame.index, pd.RangeIndex)


def _parse(file: Any, encoding: str, **options: Any) -> pd.DataFrame:
    try:
        # With low_memory, the parts of one column may get different types.
        return pd.read_csv(
            file, encoding=encoding, keep_default_na=False, low_memory=False, **options
        )
    except UnicodeError as error:
        raise DataError(
            f"The file is not in the encoding {encoding} ({error}). "
            'Name its own, such as fileEncoding="cp1252" or "utf-16".'
        ) from None
    except pd.errors.ParserError as error:
        problem = str(error).rpartition("error: ")[2].strip()
        raise DataError(f"The file's lines do not make a table: {problem}. {_CHECK}") from None
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise DataError(f"The file cannot be read: {error}.") from None


def _text(file: Any, layout: Layout) -> str:
    """The lines after `skip` and any empty rows there, without those that are only a comment.

    R skips lines, where pandas skips rows, which a quote may stretch over several lines.
    """
    whole_lines = {"sep": "\x1f", "quoting": csv.QUOTE_NONE, "skip_blank_lines": False}
    lines = _parse(
        file, layout.encoding, names=["line"], dtype=object, index_col=False, **whole_lines
    )["line"]
    kept = lines.fillna("").tolist()[layout.skip :]
    if mark := layout.comment_char:
        kept = [line for line in kept if not line.lstrip().startswith(mark)]
    return "\n".join(dropwhile(lambda line: not line.strip(layout.sep + " "), kept))


def _quote_in_use(text: str, layout: Layout) -> str:
    """R takes several kinds of quote at once, and pandas one. Find the one around fields."""
    if not any(mark in text for mark in layout.quote[1:]):
        return layout.quote[:1]
    edge, quotes = re.escape(layout.sep) + r"\n" if layout.sep else r"\s", re.escape(layout.quote)
    comment = f"|{re.escape(layout.comment_char)}.*" if layout.comment_char else ""
    quoted_field = rf"(?<![^{edge}]) *([{quotes}]).*?(?<!\\)\1(?![^{edge}]){comment}"
    used = set(re.findall(quoted_field, text)) - {""}
    if len(used) > 1:
        raise DataError(
            f"The file has fields in the quotes {listing(sorted(used))}, and rlike reads one kind "
            "at a time. Use one kind throughout, or name the one that counts with quote=."
        )
    return used.pop() if used else layout.quote[0]


def _escape_in_use(text: str, quote: str) -> str | None:
    """R reads \\" as a quote here, and keeps other backslashes, which pandas would drop."""
    if not quote or not (escaped := text.count(f"\\{quote}")):
        return None
    if escaped < text.count("\\"):
        raise DataError(
            f"The file has \\{quote} for a quote, and other backslashes too, which rlike cannot "
            "read together. Save it as CSV."
        )
    return "\\"


def _texts(frame: pd.DataFrame) -> list[pd.Series]:
    """All the text of a frame: its names, its labels and its columns of text."""
    depth = frame.index.nlevels if has_labels(frame) else 0
    labels = [frame.columns, *map(frame.index.get_level_values, range(depth))]
    columns = [column for _, column in frame.items() if is_text(column)]
    return [*(pd.Series(one.astype(str)) for one in labels), *columns]


def _check_quotes(frame: pd.DataFrame, layout: Layout) -> None:
    """R opens a quote after a space, and pandas does so only with strip_white."""
    for texts in () if layout.strip_white else _texts(frame):
        if (faulty := texts.str.match(f" +{re.escape(layout.quote)}", na=False)).any():
            raise DataError(
                f"The file has a space before a quote, as in {texts[faulty].iloc[0]!r}. "
                "Read it with strip_white=True."
            )


def _check_separator(frame: pd.DataFrame, sep: str) -> None:
    """Refuse a single column whose name and values hold another usual separator."""
    if frame.shape[1] > 1 or not len(frame):
        return
    for other in sorted({*";\t,|"} - {sep}):
        if other in str(frame.columns[0]) and any(
            one.str.contains(other, regex=False).any() for one in _texts(frame)[1:]
        ):
            dec = ', and dec="," if it has decimal commas' * (other == ";")
            raise DataError(
                f"The file's fields are separated by {other!r}. Pass sep={other!r}{dec}."
            )


def _is_blank(column: pd.Series) -> np.ndarray:
    if not is_text(column):
        return np.zeros(len(column), dtype=bool)
    return column.str.strip().eq("").to_numpy(bool, na_value=False)


def _without_empty_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """A spreadsheet saves an empty row as a line of bare separators."""
    columns = [column for _, column in frame.items()]
    if len(columns) < 2 or not all(map(is_text, columns)):
        return frame, np.arange(len(frame))
    if has_labels(frame):
        columns.append(pd.Series(frame.index.get_level_values(0), dtype="string"))
    is_filled = ~np.logical_and.reduce(list(map(_is_blank, columns)))
    kept = frame[is_filled]
    return kept if has_labels(frame) else kept.reset_index(drop=True), np.flatnonzero(is_filled)


def _check_long_rows(frame: pd.DataFrame, quote: str) -> None:
    """Refuse a field too many, unless it is a label such as R's write.table gives each row."""
    if not has_labels(frame):
        return
    # pandas splits `Roe "a, b"` in two, each half with one quote.
    halves = [(one.str.count(re.escape(quote)) % 2).any() for one in _texts(frame) if quote]
    is_label = frame.index.nlevels == 1 and frame.index.is_unique
    if sum(halves) > 1 or not is_label or _is_blank(frame.iloc[:, -1]).any() or _is_titled(frame):
        raise DataError(
            f"The file's lines have more fields than the {frame.shape[1]} names, "
            f"{listing(frame.columns, 5)}. Is there a title above the header, or do the lines end "
            f"in a separator? {_CHECK}"
        )


def _is_titled(frame: pd.DataFrame) -> bool:
    """Whether the only name is a title: the first row is words, and a field below it is numbers."""
    if frame.shape[1] > 1 or len(frame) < 3 or pd.isna(frame.iloc[0, 0]):
        return False
    fields = pd.DataFrame({"label": frame.index, "value": frame.iloc[:, 0].array}).astype(str)
    is_number = fields.apply(pd.to_numeric, errors="coerce").notna()
    return bool(not is_number.iloc[0].any() and is_number.iloc[1:].all().any())


def _check_short_rows(frame: pd.DataFrame, text: str, layout: Layout) -> None:
    """Refuse short rows. pandas pads them, so more rows then end in a blank than do in the text."""
    if not (blank := _is_blank(frame.iloc[:, -1])).any():
        return
    ends = [re.escape(layout.sep)] * bool(layout.sep)
    ends += [rf"{re.escape(layout.quote)} *{re.escape(layout.quote)}"] * bool(layout.quote)
    after = f"(?:{re.escape(layout.comment_char)}.*)?" if layout.comment_char else ""
    written = re.findall(rf"(?m)(?:{'|'.join(ends)}) *{after}$", text) if ends else []
    if blank.sum() > len(written):
        where = "A row" if written else f"Row {blank.argmax() + 1}"
        raise DataError(
            f"{where} has fewer than {frame.shape[1]} fields. Write NA in its gaps, or pass "
            "fill=True if it is the last fields that are missing."
        )
