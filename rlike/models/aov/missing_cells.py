"""Noticing that a subject lacks a cell, which makes the tests in each stratum mislead."""

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.frame import ModelFrame
from rlike.errors import listing
from rlike.language.formulas.terms import Terms
from rlike.language.values.convert import as_factor
from rlike.models.aov.error_spaces import Grouping


def missing_cells_note(design: Design, errors: Terms, frame: ModelFrame) -> str | None:
    """A note that names the subjects who lack cells, or None if there are none.

    Blocks that are all of one size may be incomplete by design, so they get a note only if Error()
    has the factors that vary within them.
    """
    subject = errors.terms[0]
    subjects = Grouping.of(frame, subject)
    within = [one for one in design.factors if not subjects.lies_within(Grouping.of(frame, [one]))]
    if not within:
        return None
    pairs = Grouping.of(frame, [*subject, *within])
    owners = np.empty(len(pairs.sizes), dtype=int)
    owners[pairs.codes] = subjects.codes
    counts = np.bincount(owners)
    is_crossed = set(within) <= set(errors.predictors)
    expected = len(Grouping.of(frame, within).sizes) if is_crossed else counts.max()
    if not (lacking := counts < expected).any():
        return None
    rows = lacking[subjects.codes]
    named = as_factor(frame.value(subject[0]))
    names = [named.levels[code] for code in np.unique(named.codes[rows])]
    return (
        f"Note: {':'.join(subject)} {listing(names, 5)} {'lacks' if len(names) == 1 else 'lack'} "
        f"some cells of {':'.join(within)}, so effects are split between the strata and these "
        f"tests can mislead. lmer() with (1 | {':'.join(subject)}) allows for missing cells."
    )
