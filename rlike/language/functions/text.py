"""R's functions of text. Each works once on each distinct value."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rlike.language.evaluation.site import FUNCTIONS, Site, r_function
from rlike.language.functions.operators import check_lengths
from rlike.language.values.convert import labelled
from rlike.language.values.groups import Cells
from rlike.language.values.kinds import Factor, Value, logical, text

# POSIX's classes, which Python's `re` lacks, as they may stand inside brackets.
_CLASSES = {"digit": "0-9", "xdigit": "0-9A-Fa-f", "space": r"\s", "blank": r" \t"}
_CLASSES |= {"punct": r"!-/:-@\[-`{-~"}
_LETTER_CLASSES = {"alpha": str.isalpha, "alnum": str.isalnum}
_LETTER_CLASSES |= {"upper": str.isupper, "lower": str.islower}
_CHANGES: dict[str, Any] = {"as.character": str, "tolower": str.lower, "toupper": str.upper}
_CHANGES["trimws"] = lambda label: label.strip(" \t\r\n")


def _changed(change: Callable[[str], str], site: Site, x: Value) -> Factor:
    factor = labelled(x)
    return text(factor.codes, list(map(change, factor.levels)))


FUNCTIONS.update({name: partial(_changed, change) for name, change in _CHANGES.items()})


@r_function("substr")
def _substr(site: Site, x: Value, start: Value, stop: Value) -> Factor:
    if not (site.is_constant(start) and site.is_constant(stop)):
        raise site.error("start and stop must be single numbers")
    first, last = (int(np.clip(site.number(one), 0, 2**31)) for one in (start, stop))
    return _changed(lambda label: label[max(first - 1, 0) : last], site, x)


@r_function("paste")
def _paste(site: Site, *x: Value, sep: Any = " ") -> Factor:
    length, factors = check_lengths(site, *x), []
    for factor in map(labelled, x):
        codes = np.broadcast_to(np.add(factor.codes, 1, dtype=np.int32), length)
        factors.append(replace(factor, codes=codes, levels=("NA", *factor.levels)))
    cells = Cells.of_used(factors)
    rows = cells.examples()
    words = [replace(one, codes=one.codes[rows[rows >= 0]]).labels() for one in factors]
    places = np.concatenate([[0], np.cumsum(rows >= 0) - 1]).astype(np.int32)
    return text(places[cells.codes], list(map(site.word(sep).join, zip(*words, strict=True))))


@r_function("paste0")
def _paste0(site: Site, *x: Value) -> Factor:
    if any(getattr(site.node, "keywords", ())):
        raise site.error("this takes no named argument")
    return _paste(site, *x, sep="")


@r_function("grepl")
def _grepl(
    site: Site,
    pattern: Value,
    x: Value,
    ignore_case: Any = False,
    perl: Any = False,
    fixed: Any = False,
) -> Factor:
    factor, wanted = labelled(x), site.word(pattern)
    if site.number(fixed):
        wanted = re.escape(wanted)
    else:
        wanted = re.sub(r"\[:(\w+):\]", partial(_posix_class, site, factor), wanted)
        if not site.number(perl):
            wanted = re.sub(r"\\.", _word_edge, wanted)
    flags = re.IGNORECASE if site.number(ignore_case) else 0
    try:
        search = re.compile(wanted, flags).search
    except re.error as error:
        raise site.error(f"the pattern is not a regular expression ({error})") from None
    return logical(factor.lookup([bool(search(level)) for level in factor.levels], False))


def _word_edge(escape: re.Match[str]) -> str:
    return {r"\<": r"\b(?=\w)", r"\>": r"\b(?<=\w)"}.get(escape[0], escape[0])


def _posix_class(site: Site, factor: Factor, name: re.Match[str]) -> str:
    if name[1] in _CLASSES:
        return _CLASSES[name[1]]
    if name[1] not in _LETTER_CLASSES:
        raise site.error(f"there is no class {name[0]}")
    # Letters of any script: it is enough to list those that occur.
    return "".join(filter(_LETTER_CLASSES[name[1]], sorted({*"aA", *"".join(factor.levels)})))
