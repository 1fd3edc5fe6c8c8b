"""Notes on an unreliable iterative fit. Each is a warning, and appears in the printouts."""

from collections.abc import Iterable, Sequence

from rlike.errors import listing
from rlike.printing import layout
from rlike.settings import settings


def separation_note(infinite: Sequence[str]) -> str:
    return (
        f"Separation: there is no finite estimate of {listing(infinite)}. The values shown are "
        "only where the iterations stopped; their errors and tests mean nothing."
    )


def caution_lines(notes: Iterable[str]) -> list[str]:
    return [line for note in notes for line in layout.paragraph(note, settings.width)]
