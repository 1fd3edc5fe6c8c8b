"""What a notebook shows of a long result: its ends, and how much is left out."""

from contextvars import ContextVar

ENDS = 10  # Rows at each end of a table. A vector shows twice as many values.
_MOST_ITEMS, _MOST_LINES = 200, 400  # A few screens.
_IS_BRIEF = ContextVar("is_brief", default=False)


def is_cut(items: int) -> bool:
    """Whether the vector or table that is being printed shows only its ends."""
    return items > _MOST_ITEMS and _IS_BRIEF.get()


def left_out(shown: int, total: int, noun: str) -> str:
    return f" [ ... {total - shown:,} of {total:,} {noun} omitted; print() shows more ... ]"


def brief(result: object) -> str:
    token = _IS_BRIEF.set(True)
    try:
        lines = repr(result).split("\n")
    finally:
        _IS_BRIEF.reset(token)
    if len(lines) > _MOST_LINES:
        kept = 4 * ENDS
        lines[kept:-kept] = [left_out(2 * kept, len(lines), "lines")]
    return "\n".join(lines)
