"""R's stream of random numbers: the Mersenne Twister, seeded as R seeds it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import scipy

from rlike.engine.design.matrix import spans
from rlike.errors import ArgumentError, choose

BLOCK = 50_000  # This many values stay in the processor's cache through several steps.
_STATE_WORDS, _DISCARDED = 624, 51
_MOST_DRAWS = 10**9  # 8 GB of doubles.


class Stream:
    """A stream of 32-bit words. A rejection method peeks ahead, then skips the words it used."""

    def __init__(self) -> None:
        self.rounds = False  # Whether samples are drawn as they were before R 3.6.
        self.numpy = np.random.Generator(np.random.MT19937())  # Also for NumPy's own methods.
        self.ahead = np.empty(0, np.uint32)  # Words that are made, but not yet used.

    def seed(self, seed: float | None) -> None:
        """Set the state to the last 624 values in a run of s = 69069 s + 1 (mod 2^32).

        The run starts from the seed.
        """
        if seed is not None and not abs(seed) < 2**31:
            raise ArgumentError(f"seed must lie within ±2,147,483,647, as in R, not {seed!r}.")
        if seed is None:
            state = np.random.MT19937().state
        else:
            factors, sums = _seeding_steps()
            key = (factors * (int(seed) % 2**32) + sums).tolist()
            state = {"bit_generator": "MT19937", "state": {"key": key, "pos": _STATE_WORDS}}
        self.numpy.bit_generator.state, self.ahead = state, self.ahead[:0]

    def peek(self, count: int) -> np.ndarray:
        if count > len(self.ahead):
            wanted = max(count - len(self.ahead), _STATE_WORDS)
            fresh = self.numpy.integers(2**32, size=wanted, dtype=np.uint32)
            self.ahead = np.concatenate([self.ahead, fresh]) if len(self.ahead) else fresh
        return self.ahead[:count]

    def skip(self, count: int) -> None:
        self.ahead = self.ahead[count:]

    def words(self, count: int) -> np.ndarray:
        words = self.peek(count)
        self.skip(count)
        return words

    def uniform(self, count: int) -> np.ndarray:
        return as_uniform(self.words(count))

    def normal(self, count: int) -> np.ndarray:
        """Normal draws by inversion. One word gives the first 27 bits of p, the next the rest."""
        values = np.empty(count)
        for rows in spans(count, BLOCK):
            words = self.words(2 * (rows.stop - rows.start))
            values[rows] = scipy.special.ndtri(
                ((words[::2] >> 5) + as_uniform(words[1::2])) / 2**27
            )
        return values


@cache
def _seeding_steps() -> tuple[np.ndarray, np.ndarray]:
    """After k steps, s is 69069^k times the seed, plus the sum of the lower powers."""
    powers = np.cumprod([1] + [69069] * (_DISCARDED + _STATE_WORDS), dtype=np.uint32)
    return powers[-_STATE_WORDS:], powers[:-1].cumsum(dtype=np.uint32)[-_STATE_WORDS:]


def as_uniform(words: np.ndarray) -> np.ndarray:
    values = words * 2.0**-32
    return np.maximum(values, 2.0**-33, out=values)  # Never 0, whose quantile is infinite.


def draw_starts(nexts: np.ndarray) -> np.ndarray:
    """Where successive draws start, if a draw that starts at word i is followed at `nexts[i]`.

    A loop follows them in leaps of 16, and the starts in between are filled in by halves.
    """
    end = len(nexts)
    leaps = [np.concatenate([nexts, [end]])]  # Any place beyond the end counts as the end.
    for _ in range(4):
        leaps.append(leaps[-1].take(leaps[-1], mode="clip"))
    longest, found = leaps.pop().data, [0]
    while (place := longest[found[-1]]) < end:
        found.append(place)
    starts = np.empty(16 * len(found), np.intp)
    starts[::16] = found
    for step, leap in zip((8, 4, 2, 1), reversed(leaps), strict=True):
        starts[step :: 2 * step] = leap.take(starts[:: 2 * step], mode="clip")
    return starts[: np.count_nonzero(starts < end)]


def as_count(count: float, name: str) -> int:
    """How many to draw. As in R, a fraction is dropped."""
    if not 0 <= count <= _MOST_DRAWS:
        raise ArgumentError(f"{name} must be a count of at most {_MOST_DRAWS:,}, not {count!r}.")
    return int(count)


_lock = threading.RLock()
_shared = cache(Stream)


def _start_afresh() -> None:
    """Forked workers would otherwise all draw the same numbers."""
    global _lock
    _lock = threading.RLock()
    _shared.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


@contextmanager
def drawing(seed: float | None = None) -> Iterator[Stream]:
    """The stream, to one thread at a time. A seed holds only until the block ends."""
    with _lock:
        stream = _shared()
        if seed is None:
            yield stream
            return
        saved = stream.numpy.bit_generator.state, stream.ahead
        try:
            stream.seed(seed)
            yield stream
        finally:
            stream.numpy.bit_generator.state, stream.ahead = saved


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
    kinds = ("default", "Rejection", "Rounding")
    with _lock:
        stream = _shared()
        rounds = stream.rounds
        if sample_kind is not None:
            rounds = choose("sample_kind", sample_kind, kinds) == "Rounding"
        stream.seed(seed)
        stream.rounds = rounds
