"""R's stream of random numbers: the Mersenne Twister, seeded as R seeds it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import scipy

from rlike.design.matrix import spans
from rlike.errors import ArgumentError, choose
from rlike.linalg.threads import parallel_map

BLOCK = 50_000  # Values that stay in the processor's cache through several steps.
_STATE_WORDS, _DISCARDED = 624, 51
_MOST_DRAWS = 10**9  # 8 GB of doubles.


class Stream:
    """Words of 32 bits. A method that rejects some looks ahead, then skips those that it used."""

    def __init__(self, seed: int | None = None, rounds: bool = False) -> None:
        self.rounds = rounds  # Whether samples are drawn as they were before R 3.6.
        self._twister = np.random.MT19937()
        self._ahead = np.empty(0, np.uint32)
        if seed is not None:
            states = [seed % 2**32]
            for _ in range(_DISCARDED + _STATE_WORDS):
                states.append((69069 * states[-1] + 1) % 2**32)
            state = {"key": states[-_STATE_WORDS:], "pos": _STATE_WORDS}
            self._twister.state = {"bit_generator": "MT19937", "state": state}  # type: ignore[typeddict-item]
        self.numpy = np.random.Generator(self._twister)  # For draws by other methods than R's.

    def peek(self, count: int) -> np.ndarray:
        if count > len(self._ahead):
            wanted = max(count - len(self._ahead), _STATE_WORDS)
            fresh = self.numpy.integers(2**32, size=wanted, dtype=np.uint32)
            self._ahead = np.concatenate([self._ahead, fresh]) if len(self._ahead) else fresh
        return self._ahead[:count]

    def skip(self, count: int) -> None:
        self._ahead = self._ahead[count:]

    def words(self, count: int) -> np.ndarray:
        words = self.peek(count)
        self.skip(count)
        return words

    def uniform(self, count: int) -> np.ndarray:
        return as_uniform(self.words(count))

    def normal(self, count: int) -> np.ndarray:
        """By inversion. One word gives the first 27 bits of the probability, the next the rest."""

        def invert(task: tuple[np.ndarray, np.ndarray]) -> None:
            words, out = task
            np.multiply((words[::2] >> 5) + as_uniform(words[1::2]), 2.0**-27, out=out)
            scipy.special.ndtri(out, out=out)

        values = np.empty(count)
        blocks = (values[rows] for rows in spans(count, BLOCK))
        list(parallel_map(invert, ((self.words(2 * len(one)), one) for one in blocks)))
        return values


def as_uniform(words: np.ndarray) -> np.ndarray:
    values = words * 2.0**-32
    return np.maximum(values, 2.0**-33, out=values)  # Never 0, whose quantile is infinite.


def draw_starts(lengths: np.ndarray) -> np.ndarray:
    """Where successive draws start, given how many words a draw would use from each place.

    A loop follows them in leaps of 32, and the starts in between are filled in by halves.
    """
    end = len(lengths)
    leaps = [np.append(np.minimum(np.arange(end) + lengths, end), end)]
    for _ in range(5):
        leaps.append(leaps[-1].take(leaps[-1]))
    longest, found = leaps.pop(), [0]
    while (place := longest.item(found[-1])) < end:
        found.append(place)
    starts = np.array(found)
    for leap in reversed(leaps):
        starts = np.column_stack([starts, leap.take(starts)]).ravel()
    return starts[starts < end]


def as_count(count: float, name: str) -> int:
    """How many to draw. As in R, a fraction is dropped."""
    if not 0 <= count <= _MOST_DRAWS:
        raise ArgumentError(f"{name} must be a count of at most {_MOST_DRAWS:,}, not {count!r}.")
    return int(count)


_lock = threading.RLock()
_current: list[Stream] = []  # The last is in use. NumPy's generators load only when needed.


def _start_afresh() -> None:
    """Forked workers would otherwise all draw the same numbers."""
    global _lock
    _lock = threading.RLock()
    _current.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


@contextmanager
def drawing(seed: float | None = None) -> Iterator[Stream]:
    """The stream, to one thread at a time. With a seed it is a new one, until the block ends."""
    with _lock:
        if not _current:
            _current.append(Stream())
        depth = len(_current)
        if seed is not None:
            _current.append(_seeded(seed, _current[-1].rounds))
        try:
            yield _current[-1]
        finally:
            del _current[depth:]


def _seeded(seed: float | None, rounds: bool) -> Stream:
    if seed is not None and not abs(seed) < 2**31:
        raise ArgumentError(f"seed must lie within ±2,147,483,647, as in R, not {seed!r}.")
    return Stream(None if seed is None else int(seed), rounds)


def set_seed(
    seed: float | None,
    kind: str = "default",
    normal_kind: str = "default",
    sample_kind: str | None = None,
) -> None:
    """Start the stream that R starts with `set.seed`. None makes it unpredictable again.

    `sample_kind="Rounding"` gives the samples of R before 3.6, until it is set to "Rejection".
    The other kinds are R's defaults. NumPy's and Python's own generators are left alone.

    >>> set_seed(1)
    >>> runif(3)
    [1] 0.2655087 0.3721239 0.5728534
    """
    choose("kind", kind, ("default", "Mersenne-Twister"))
    choose("normal_kind", normal_kind, ("default", "Inversion"))
    with _lock:
        rounds = any(stream.rounds for stream in _current[-1:])
        if sample_kind is not None:
            kinds = ("default", "Rejection", "Rounding")
            rounds = choose("sample_kind", sample_kind, kinds) == "Rounding"
        _current[-1:] = [_seeded(seed, rounds)]
