"""Reading a file of text: pandas' reader, with R's defaults and R's names for its arguments."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, DataError, choose, listing
from rlike.language.values import row_labels
from rlike.stats.reading.file_columns import CLASSES, as_class, make_names, plain, typed

# Before 3.1, pandas' quick reader of numbers may miss their last digits.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_DIGITS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
_LAYOUT = "Check sep=, dec=, quote=, header= and skip=."
_ARGUMENTS = """

    Only `na_strings`, and empty numbers, are missing. Names become R's (`pain score` is
    `pain.score`) unless `check_names=False`. Rows count from 1, unless `row_names` gives their
    labels, or a column's name or position from 1. `colClasses` is a list or a dict of "character",
    "factor", "numeric", "integer", "logical", "Date", "POSIXct" or "NULL" (left out).

    >>> head({name}(text={example!r}{header}))
      pain.score drug
    1        1.5 None
    """


def _reader(
    name: str, purpose: str, *, sep: str, dec: str = ".", is_table: bool = False
) -> Callable[..., pd.DataFrame]:
    def read(
        file: Any = None,
        header: bool = not is_table,
        sep: str = sep,
        quote: str = '"',
        dec: str = dec,
        *,
        row_names: Any = None,
        col_names: Sequence[str] | None = None,
        na_strings: Sequence[str] = ("NA",),
        colClasses: Any = None,
        nrows: int = -1,
        skip: int = 0,
        check_names: bool = True,
        fill: bool = not is_table,
        strip_white: bool = False,
        comment_char: str = "#" * is_table,
        stringsAsFactors: bool = False,
        as_is: bool | None = None,
        fileEncoding: str = "",
        encoding: str = "utf-8",
        text: str | None = None,
    ) -> pd.DataFrame:
        if (file is None) == (text is None):
            raise ArgumentError(f"{name}() takes a file, or text=.")
        if max(map(len, (sep, quote, comment_char))) > 1 or len(dec) != 1 or skip < 0:
            raise ArgumentError(
                "sep, quote, dec and comment_char take one character, and skip is 0 or more."
            )
        if col_names is not None and not col_names:
            raise ArgumentError("col_names is empty.")
        frame = _parse(
            io.StringIO(text) if file is None else file,
            sep=sep or r"\s+",
            header=0 if header else None,
            names=col_names,
            quotechar=quote or None,
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            decimal=dec,
            na_values=list(na_strings),
            dtype=None if colClasses is None else "string",
            nrows=None if nrows < 0 else nrows,
            skiprows=skip,
            skipinitialspace=strip_white,
            comment=comment_char or None,
            encoding=(fileEncoding or encoding).upper().removesuffix("-BOM"),
        )
        _check_rows(frame, header, may_be_short=fill or bool(sep))
        names = _names(frame.columns, check_names)
        classes = _classes(colClasses, names)
        columns, as_factors = {}, stringsAsFactors if as_is is None else not as_is
        for place, ((_, column), kind) in enumerate(zip(frame.items(), classes, strict=True)):
            if _is_text(column):
                column = column.str.strip() if strip_white else column
                if (gaps := column.array.isin(list(na_strings))).any():
                    column = column.mask(gaps)
            if kind is None and _is_text(column):
                column = typed(column, dec)
                kind = "factor" if as_factors and _is_text(column) else None
            if kind != "NULL":
                columns[place] = plain(
                    as_class(column, names[place], kind, dec) if kind else column
                )
        result = pd.DataFrame(columns, frame.index, copy=False)
        result.columns = row_labels.labels(names[place] for place in columns).copy(deep=True)
        return _labelled(result, row_names)

    gap = sep or " "
    example = f'"pain score"{gap}drug\n1{dec}5{gap}None'
    details = _ARGUMENTS.format(name=name, example=example, header=", header=True" * is_table)
    read.__name__ = read.__qualname__ = name
    read.__doc__ = f"Read a file, or `text`, whose fields are {purpose}.{details}"
    return read


read_csv = _reader("read_csv", "separated by commas", sep=",")
read_csv2 = _reader("read_csv2", "separated by semicolons, with decimal commas", sep=";", dec=",")
read_delim = _reader("read_delim", "separated by tabs", sep="\t")
read_table = _reader("read_table", "separated by spaces, with no header", sep="", is_table=True)


def _parse(file: Any, **options: Any) -> pd.DataFrame:
    try:
        return pd.read_csv(
            file,
            keep_default_na=False,
            dtype_backend="numpy_nullable",  # Long whole numbers beside an NA keep their digits.
            low_memory=False,  # Otherwise the parts of one column may get different types.
            **_EXACT_DIGITS,
            **options,
        )
    except UnicodeError as error:
        raise DataError(
            f"The file is not in the encoding {options['encoding']} ({error}). "
            'Name its own, such as fileEncoding="cp1252" or "utf-16".'
        ) from None
    except pd.errors.ParserError as error:
        problem = str(error).rpartition("error: ")[2].strip()
        raise DataError(f"The file's lines do not make a table: {problem}. {_LAYOUT}") from None
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise DataError(f"The file cannot be read: {error}.") from None


def _is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.StringDtype)


def _has_labels(frame: pd.DataFrame) -> bool:
    """As in R, a first field that the header does not name is the row's label."""
    return len(frame) > 0 and not isinstance(frame.index, pd.RangeIndex)


def _check_rows(frame: pd.DataFrame, header: bool, may_be_short: bool) -> None:
    """Refuse lines whose fields would land in the wrong columns."""
    is_labelled = _has_labels(frame)
    if may_be_short and not is_labelled:
        return
    last = frame.iloc[:, -1]
    absent = last.array.isin([""]) if _is_text(last) else np.zeros(0, dtype=bool)
    if is_labelled and (
        not header or frame.index.nlevels > 1 or not frame.index.is_unique or absent.any()
    ):
        raise DataError(
            f"The file's lines have more fields than the {frame.shape[1]} names, "
            f"{listing(frame.columns, 5)}. Do they end in a separator? {_LAYOUT}"
        )
    if not may_be_short and absent.any():
        raise DataError(
            f"Row {absent.argmax() + 1} has fewer than {frame.shape[1]} fields. Write NA in its "
            "gaps, or pass fill=True if it is the last fields that are missing."
        )


def _names(found: pd.Index, check: bool) -> list[str]:
    names = [
        f"V{name + 1}" if isinstance(name, int) else re.sub(r"^Unnamed: \d+$", "", name).strip()
        for name in row_labels.as_list(found)
    ]
    return make_names(names) if check else names


def _classes(given: Any, names: list[str]) -> list[str | None]:
    if isinstance(given, Mapping):
        if unknown := given.keys() - set(names):
            raise ArgumentError(f"colClasses names {listing(unknown)}, not {listing(names)}.")
        given = list(map(given.get, names))
    elif not isinstance(given, list | tuple):
        given = [given] * len(names)
    if len(given) != len(names):
        raise ArgumentError(f"colClasses has {len(given)} classes for {len(names)} columns.")
    return [None if kind is None else choose("colClasses", kind, CLASSES) for kind in given]


def _labelled(frame: pd.DataFrame, row_names: Any) -> pd.DataFrame:
    """Give the rows the labels that were asked for, or that the file has, or 1, 2, 3."""
    has_labels = _has_labels(frame)
    if row_names is None or (has_labels and isinstance(row_names, Integral) and row_names == 1):
        labels = plain(frame.index) if has_labels else range(1, len(frame) + 1)
    elif pd.api.types.is_list_like(row_names):
        labels = list(row_names)
    elif (key := dict(enumerate(frame, start=1)).get(row_names, row_names)) in frame:
        labels = frame.pop(key)
    else:
        raise ArgumentError(f"row_names={row_names!r} is none of {listing(frame.columns)}.")
    index = pd.Index(labels).rename(None)
    if len(index) != len(frame) or index.hasnans or not index.is_unique:
        raise DataError(f"row_names must give each of the {len(frame)} rows a label of its own.")
    frame.index = index
    return frame
