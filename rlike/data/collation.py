"""The order of text in an English locale, the same on every machine."""

import unicodedata
from collections.abc import Iterable

# Unicode's default collation puts these, in this order, before digits and letters.
_SIGNS = "\t\n\v\f\r _-–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%‰`´^°©®+±÷×<=>¬|~≤≥¢$£¥€"
_SIGN_RANKS = {sign: rank for rank, sign in enumerate(_SIGNS)}
# Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, stroke,
# cedilla, ogonek, macron.
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
# Letters that Unicode does not decompose, but that sort as a plain letter with an accent.
_LETTERS = {"ø": "o\u0338", "ł": "l\u0338", "đ": "d\u0338", "ð": "d\u0304", "ß": "s\u0304s"}
_LETTERS |= {"æ": "a\u0304e", "œ": "o\u0304e"}
_DECOMPOSED = str.maketrans(
    _LETTERS | {key.upper(): value.upper() for key, value in _LETTERS.items() if key != "ß"}
)


def collate(texts: Iterable[str]) -> list[str]:
    """Sort by letters first, then by accents, then lower case before upper."""
    return sorted(texts, key=_sort_key)


def _sort_key(text: str) -> tuple[list[int], list[int], list[bool], str]:
    letters, accents, capitals = [], [], []
    for char in unicodedata.normalize("NFKD", text.translate(_DECOMPOSED)):
        if unicodedata.combining(char):
            accents.append(1 + _ACCENTS.index(char) if char in _ACCENTS else ord(char))
            continue
        other = (0x200000 if char.isalnum() else len(_SIGNS)) + ord(char.lower()[0])
        letters.append(_SIGN_RANKS.get(char, other))
        accents.append(0)
        capitals.append(char.isupper())
    return letters, accents, capitals, text
