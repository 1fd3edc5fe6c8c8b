"""The order of text in an English locale, the same on every machine."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

_END = "\0"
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
    texts = list(texts)
    # Translating all texts as one string is many times quicker than one by one.
    joined = _END.join([text.replace(_END, "\x01") for text in texts])
    joined = unicodedata.normalize("NFKD", joined.translate(_DECOMPOSED))
    alphabet = set(joined) - {_END}

    def keys(weight: Callable[[str], int | None]) -> list[str]:
        weights = {ord(char): weight(char) for char in alphabet}
        ranks = {one: rank for rank, one in enumerate(sorted({*weights.values()} - {None}), 1)}  # type: ignore[type-var]
        return joined.translate({code: ranks.get(one) for code, one in weights.items()}).split(_END)

    order: list[Any] = keys(_letter)
    if len(set(order)) < len(texts):
        order = list(zip(order, keys(_accent), keys(_capital), texts, strict=True))
    return [texts[place] for place in sorted(range(len(texts)), key=order.__getitem__)]


def _letter(char: str) -> int | None:
    other = (0x200000 if char.isalnum() else len(_SIGNS)) + ord(char.lower()[0])
    return None if unicodedata.combining(char) else _SIGN_RANKS.get(char, other)


def _accent(char: str) -> int:
    if not unicodedata.combining(char):
        return 0
    return 1 + _ACCENTS.index(char) if char in _ACCENTS else ord(char)


def _capital(char: str) -> int | None:
    return None if unicodedata.combining(char) else char.isupper()
