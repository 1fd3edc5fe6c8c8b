"""`col`, `pch`, `bg` and `cex` with a value for each point, bar or line."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, DataError, RlikeError
from rlike.language.values.convert import as_factor, to_value
from rlike.language.values.groups import Cells
from rlike.language.values.kinds import Factor, Matrix, Time, Value, take
from rlike.language.values.row_labels import in_order_of, matched_to, row_index
from rlike.numerics.recycling import recycle
from rlike.plots.drawing import colours
from rlike.plots.drawing.canvas import from_extra
from rlike.plots.drawing.keywords import Style

_OF_POINTS = ("col", "bg", "pch", "cex", "pos")
_OF_AREAS = ("border", "fill", "density", "angle", "outcol", "outpch")
_BY_ROW = (*_OF_POINTS, "labels")  # These may be columns of the data.
_BY_ITEM = (*_OF_POINTS, "lty", "lwd", "type", *_OF_AREAS)
_ALLOWED = {"pch": (0, 25), "col": (1, np.inf), "bg": (1, np.inf)}


def is_single(given: Any) -> bool:
    return given is None or pd.api.types.is_scalar(given) or colours.is_rgb(given)


def distinct(name: str, given: Any) -> tuple[list[Any], np.ndarray]:
    """An argument's values, and which of them each entry has. Groups are numbered from 1."""
    if is_single(given):
        return [given], np.zeros(1, dtype=int)
    if isinstance(given, list | tuple) and _is_list_of_values(given):
        places: dict[Any, int] = {}
        picks = np.array([places.setdefault(one, len(places)) for one in given])
        return list(places), picks
    value = to_value(given, name)
    if isinstance(value, Matrix | Time) or not len(value):
        raise ArgumentError(f"{name} takes one value, a list of them, or a column of groups.")
    if isinstance(value, Factor):
        factor = as_factor(value)
        is_literal = value.kind == "text" and _are_literal(name, factor.levels)
        found = list(factor.levels if is_literal else range(1, len(factor.levels) + 1))
        return [*found, None], np.where(factor.codes < 0, len(found), factor.codes)
    picks, numbers = pd.factorize(value, use_na_sentinel=False)
    return [None if one != one else one for one in numbers.tolist()], picks


def _is_list_of_values(given: Sequence[Any]) -> bool:
    """Whether a list holds the values to draw with, and is not a column of groups.

    It does if it mixes types, like ["red", 3], or if it is text with no repeats.
    """
    kinds = set(map(type, given))
    if kinds == {str}:
        return len(set(given)) == len(given)
    is_plain = kinds == {bool} and all(given)  # True is the foreground colour.
    return (len(kinds) > 1 or tuple in kinds or is_plain) and all(map(is_single, given))


def _are_literal(name: str, texts: tuple[str, ...]) -> bool:
    """Whether texts are colours or symbols themselves, and not the names of groups."""
    if name.endswith("pch"):
        return all(len(one) == 1 for one in texts)
    if name in ("lty", "type"):
        return True
    # With a majority of colours, the rest are taken for misspelt ones.
    known = sum(len(one) > 1 and not one.isdecimal() and bool(colours.named(one)) for one in texts)
    return 2 * known >= len(texts)


def recycled(*columns: np.ndarray) -> list[np.ndarray]:
    """Columns of one length. Only one that fits a whole number of times is repeated."""
    sizes = list(map(len, columns))
    if any(size and max(sizes) % size for size in sizes):
        raise ArgumentError(f"The lengths differ: {', '.join(map(str, sizes))}.")
    count = max(sizes) if all(sizes) else 0
    return [one if len(one) == count else recycle(one, count) for one in columns]


def each(name: str, given: Any, count: int) -> list[Any]:
    """A value for each of some items, recycled as in R."""
    values, picks = distinct(name, given)
    return [values[pick] for pick in recycle(picks, count)]


def styles(style: Style, count: int) -> list[Style]:
    """A style of single values for each of some lines."""
    lists = {name: each(name, style[name], count) for name in _BY_ITEM if name in style}
    return [style | {name: one[place] for name, one in lists.items()} for place in range(count)]


def by_argument(looks: Sequence[Style], names: Sequence[str]) -> Style:
    """The reverse of `styles`: a list of values for each of some arguments."""
    return {name: [look[name] for look in looks] for name in names if name in looks[0]}


def combinations(style: Style, names: Sequence[str], count: int) -> np.ndarray:
    """A code for each item, which is the same where these arguments all are."""
    codes = np.zeros(count, dtype=int)
    for name in names:
        values, picks = distinct(name, style.get(name))
        codes = codes * len(values) + recycle(picks, count)
    return codes


def alike(style: Style, count: int) -> Iterator[tuple[Style, np.ndarray]]:
    """Each style of line among some items, with the positions of those that have it."""
    parts = {name: distinct(name, style[name]) for name in ("col", "lty", "lwd") if name in style}
    codes = combinations(style, list(parts), count)
    for rows in pd.Series(codes).groupby(codes, sort=False).indices.values():
        own = {name: values[picks[rows[0] % len(picks)]] for name, (values, picks) in parts.items()}
        yield style | own, rows


def rgba(name: str, given: Any, count: int) -> np.ndarray:
    """One row for each item, or a single row if all have one colour."""
    values, picks = distinct(name, given)
    table = from_extra("matplotlib.colors").to_rgba_array([colours.colour(one) for one in values])
    return np.asarray(table[picks[:1] if picks.min() == picks.max() else recycle(picks, count)])


def on_rows(
    style: Style,
    index: pd.Index,
    rows: Any = None,
    evaluate: Callable[[str], Value] | None = None,
    *,
    has_labels: bool,
) -> Style:
    """Read the arguments that are columns, or name one, and keep their entries on `rows`.

    `index` has all rows of the data, and `evaluate` works out R text inside them. If the data
    have labels, a Series is matched by them.
    """
    found, used = dict(style), _at(np.arange(len(index)), rows)
    for name in style.keys() & _BY_ROW:
        given = style[name]
        if isinstance(given, str) and evaluate is not None:
            given = _named_column(name, given, evaluate)
        if isinstance(given, list | tuple | range) and not given and len(index):
            raise ArgumentError(f"{name} is empty.")
        if is_single(given) or (isinstance(given, list | tuple) and len(given) != len(index)):
            continue
        is_column = isinstance(style[name], str | pd.Series)
        if has_labels and isinstance(given, pd.Series) and not given.index.equals(index):
            given = to_value(matched_to(given, index[used], name), name)
        else:
            given = given if isinstance(given, list | tuple) else to_value(given, name)
            if len(given) == len(index):
                given = _at(given, rows)
            elif (is_column or not len(given)) and len(given) != len(used):
                raise DataError(f"{name} has {len(given)} values, but there are {len(index)} rows.")
        found[name] = _grouped_if_unusable(name, given) if is_column else given
    return found


def at(style: Style, rows: Any, count: int) -> Style:
    """The style of the items at `rows`, out of `count` items."""
    own = {name: style[name] for name in _BY_ROW if not is_single(style.get(name))}
    return style | {name: _at(one, np.arange(count)[rows] % len(one)) for name, one in own.items()}


def of_cells(style: Style, cells: Cells) -> Style:
    """The style of boxes or bars. From a column, each takes the value on its first row."""
    count, first = len(cells.codes), np.zeros(cells.size + 1, dtype=int)
    arrays = (name for name in _BY_ROW if isinstance(style.get(name), np.ndarray | Factor))
    if not (columns := {name: style[name] for name in arrays if len(style[name]) == count}):
        return style
    first[cells.codes[::-1]] = np.arange(count)[::-1]
    return style | at(columns, first[1:], count)


def matched(style: Style, labels: Any) -> Style:
    """Put each argument that is a Series in the order of the items' labels, if they have any."""
    index = None if labels is None else pd.Index(labels)
    return style | {name: matched_to(style[name], index, name) for name in style.keys() & _BY_ITEM}


def refuse_shuffles(*columns: Any) -> None:
    """Columns are paired by position, so Series must not have the same labels in another order."""
    labelled = [one for one in columns if isinstance(one, pd.Series | pd.DataFrame)]
    for other in labelled[1:]:
        in_order_of(labelled[0], other)


def _at(given: Any, rows: Any) -> Any:
    if isinstance(given, list | tuple):
        return list(given) if rows is None else [given[row] for row in np.arange(len(given))[rows]]
    return take(given, rows)


def _grouped_if_unusable(name: str, value: Value) -> Value:
    """R draws nothing for colour 0, so a column of 0 and 1 would lose half of its points."""
    if not isinstance(value, np.ndarray) or name not in _ALLOWED:
        return value
    low, high = _ALLOWED[name]
    return as_factor(value) if ((value < low) | (value > high)).any() else value


def _named_column(name: str, text: str, evaluate: Callable[[str], Value]) -> Any:
    """R's own colour names come first, then columns, then matplotlib's abbreviations."""
    if name == "labels" and not text.replace(".", "_").isidentifier():
        return text  # A label such as "1 + 1" must not be evaluated.
    if name == "pch" and len(text) == 1 and (text in "ox" or not text.isalpha()):
        return text
    if name in ("col", "bg") and (text.lower() in colours.names() or text[:1] in "#0123456789"):
        return text
    try:
        return evaluate(text)
    except RlikeError as error:
        is_literal = len(text) == 1 if name == "pch" else name == "labels" or colours.named(text)
        if is_literal:
            return text
        what = {"pch": "symbol", "cex": "size"}.get(name, "colour")
        raise ArgumentError(f"{name}={text!r} is not a {what}, or a column. {error}") from None


def first_labels(*columns: Any) -> pd.Index | None:
    """The row labels of the first column that has any."""
    return next((index for index in map(row_index, columns) if index is not None), None)
