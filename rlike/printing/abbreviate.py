"""Short, distinct column titles, by the rule on the help page of R's `abbreviate`."""

from collections import Counter


def abbreviate(names: list[str], length: int = 4) -> list[str]:
    short = dict.fromkeys(names, "")
    clashing = list(short)
    longest = max([length, *map(len, names)])
    while clashing and length <= longest:
        short |= {name: _shorten(name, length) for name in clashing}
        uses = Counter(short.values())
        clashing = [name for name, title in short.items() if uses[title] > 1]
        length += 1
    return [short[name] for name in names]


def _shorten(name: str, length: int) -> str:
    """From the right, drop vowels, then lower case, then anything; never a word's first letter."""
    words = [list(word) for word in name.split()]
    vowel, lower = "aeiouàáâãäåèéêëìíîïòóôõöùúûü".__contains__, str.islower
    rounds = [(vowel, True), (vowel, False), (lower, True), (lower, False), (bool, False)]
    excess = sum(map(len, words)) - length
    for drops, only_last in rounds:
        for word in reversed(words):
            for place in range(len(word) - 1, max(0, len(word) - 2) if only_last else 0, -1):
                if excess > 0 and drops(word[place]):
                    del word[place]
                    excess -= 1
    spaces = max(0, -excess)  # The spaces that there is room for stay, from the left.
    return " ".join(map("".join, words[: spaces + 1])) + "".join(map("".join, words[spaces + 1 :]))
