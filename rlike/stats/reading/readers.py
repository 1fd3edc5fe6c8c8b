"""Reading a file of text: pandas' reader, with R's defaults and R's names for its arguments."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, DataError, choose, listing
from rlike.language.values.kinds import read_numbers
from rlike.language.values.level_names import name_of
from rlike.stats.reading.fields import Layout, has_labels, is_text, read_fields
from rlike.stats.reading.file_columns import CLASSES, as_class, make_names, plain, typed
from rlike.stats.reading.totals_row import check_totals

_ARGUMENTS = """

    Only `na_strings`, and empty numbers, are missing. Names become R's (`pain score` is
    `pain.score`) unless `check_names=False`. Rows count from 1, unless `row_names` gives their
    labels, or a column's name or position from 1. `colClasses` is a list or a dict of "character",
    "factor", "numeric", "integer", "logical", "Date", "POSIXct" or "NULL" (left out). A last
    row of totals is refused, unless `nrows` says how many rows to read.

    >>> head({name}(text={example!r}{header}))
      pain.score drug
    1        1.5 None
    """


def _reader(
    name: str, purpose: str, *, sep: str, dec: str = ".", is_table: bool = False
) -> Callable[..., pd.DataFrame]:
    def read(
        file: Any = None,
        header: bool | None = None if is_table else True,
        sep: str = sep,
        quote: str = "\"'" if is_table else '"',
        dec: str = dec,
        *,
        row_names: Any = None,
        col_names: Sequence[str] | None = None,
        na_strings: Sequence[str | float | None] | str | float = ("NA",),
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
        if max(len(sep), len(comment_char)) > 1 or len(dec) != 1 or skip < 0:
            raise ArgumentError(
                "sep, dec and comment_char take one character, and skip is 0 or more."
            )
        encoding = (fileEncoding or encoding).upper().removesuffix("-BOM")
        marks = _marks(na_strings)
        # pandas would take 0 and 0.0 for the mark "00", so such marks are sought in the text.
        is_number = ~np.isnan(read_numbers([mark.replace(dec, ".") for mark in marks]))
        words = [mark for mark in compress(marks, ~is_number) if mark.strip()]
        frame, places = read_fields(
            io.StringIO(text) if file is None else file,
            Layout(header, sep, quote, skip, fill, strip_white, comment_char, encoding),
            decimal=dec,
            na_values=words,
            dtype="string" if colClasses is not None or is_number.any() else None,
            nrows=None if nrows < 0 else nrows,
        )
        names = _names(frame.columns, col_names, check_names)
        classes = _classes(colClasses, names)
        columns, as_factors = {}, stringsAsFactors if as_is is None else not as_is
        for place, ((_, column), kind) in enumerate(zip(frame.items(), classes, strict=True)):
            if is_text(column):
                column = column.str.strip() if strip_white else column
                column = column.mask(column.isin(marks))
            if kind is None and is_text(column):
                column = typed(column, dec, marks)
                kind = "factor" if as_factors and is_text(column) else None
            if kind is not None and kind != "NULL":
                column = as_class(column, names[place], kind, dec, marks)
            if kind != "NULL":
                columns[place] = plain(column)
        result = pd.DataFrame(columns, frame.index, copy=False)
        result.columns = pd.Index([names[place] for place in columns])
        if nrows < 0:
            check_totals(result, places)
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


def _marks(given: Any) -> list[str]:
    """As in R, the number -99 stands for its text, and NA for "NA"."""
    marks = given if pd.api.types.is_list_like(given) else [given]
    return ["NA" if pd.isna(mark) else name_of(mark) for mark in marks]


def _names(found: pd.Index, given: Sequence[str] | None, check: bool) -> list[str]:
    names = [
        f"V{name + 1}" if isinstance(name, int) else re.sub(r"^Unnamed: \d+$", "", name).strip()
        for name in (found.tolist() if given is None else given)
    ]
    if len(names) != len(found):
        raise ArgumentError(f"col_names has {len(names)} names for {len(found)} columns.")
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


def _own_labels(index: pd.Index) -> Any:
    """Whole numbers label rows as numbers, however the columns were read."""
    labels = pd.Series(index, dtype="string")
    is_whole = labels.str.fullmatch(r"0|-?[1-9][0-9]{0,17}", na=False).all()
    return plain(labels.astype("Int64") if is_whole else labels)


def _labelled(frame: pd.DataFrame, row_names: Any) -> pd.DataFrame:
    """Give the rows the labels that were asked for, or that the file has, or 1, 2, 3."""
    is_labelled = has_labels(frame)
    if row_names is None or (is_labelled and isinstance(row_names, Integral) and row_names == 1):
        labels = _own_labels(frame.index) if is_labelled else range(1, len(frame) + 1)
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
