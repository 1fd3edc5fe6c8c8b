"""The sizes up to which everything works in 6 GB of memory."""

from rlike.errors import DataError

MAX_DENSE_COLUMNS = 5_000  # A triangle then takes 200 MB, and a fit holds several.
MAX_LEVELS = 2_000_000  # The levels of an absorbed factor. Their names take about 1 GB.
# An absorbed factor's levels times the other columns. A fit holds several tables of this size.
MAX_BORDER = 50_000_000
# The entries of one matrix. That is only 1 GB, since a few copies are made on the way to a result.
MAX_CELLS = 125_000_000


def check_cells(height: int, width: int, what: str, most: int = MAX_CELLS) -> None:
    if height * width > most:
        raise DataError(
            f"{what} would be {height:,} by {width:,}, or {8e-9 * height * width:,.1f} GB, which "
            f"passes the limit of {8e-9 * most:.1f} GB. A factor has too many levels for this."
        )
