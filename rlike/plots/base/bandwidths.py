"""Rules for the bandwidth of a density estimate."""

import math

import numpy as np
import scipy

from rlike.errors import DataError, choose
from rlike.numerics.quantiles import quantiles

# The width of a bin, for values of scale 1, and the most bins. R's 1000 bins over the range would
# put most of a long-tailed sample in one.
_BIN, _MOST_BINS = 2e-4, 2**21
_FARTHEST = 16  # Pairs of values further apart than this add nothing at any pilot width.


def bandwidth(values: np.ndarray, rule: str) -> float:
    rule = choose("bw", rule.lower(), ("nrd0", "nrd", "sj", "sj-ste", "sj-dpi"))
    deviation = (values - values[0]).std(ddof=1)  # The shift makes it exactly 0 for a constant.
    low, high = quantiles(values, [0.25, 0.75])
    box = high - low
    robust_sd, shrinking = min(deviation, box / 1.34), len(values) ** (-1 / 5)
    if rule == "nrd0":  # Silverman (1986, equation 3.31), kept positive as ?bw.nrd0 promises.
        return float(0.9 * (robust_sd or deviation or abs(values[0]) or 1) * shrinking)
    if not robust_sd:
        raise DataError('The quartiles coincide, so give bw as a number, or as "nrd0".')
    if rule == "nrd":  # Scott (1992).
        return float(1.06 * robust_sd * shrinking)
    scale = min(deviation, box / 1.349)  # 1.349 is the standard normal's interquartile range.
    return float(scale * _sheather_jones(values / scale, is_direct=rule == "sj-dpi"))


def _distances(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distances between binned values, and how many ordered pairs lie so far apart."""
    places = values - values.min()
    if places.max() > _FARTHEST:  # Closing any wider gaps keeps the bins narrow.
        places = np.cumsum(np.diff(np.sort(places), prepend=0).clip(max=_FARTHEST))
    step = max(_BIN, places.max() / _MOST_BINS)
    bins = np.rint(places / step).astype(int)
    counts = np.bincount(bins)
    lags = np.arange(min(len(counts), int(_FARTHEST / step)))
    padded = scipy.fft.next_fast_len(len(counts) + len(lags))
    pairs = np.fft.irfft(np.abs(np.fft.rfft(counts, padded)) ** 2, padded)[: len(lags)]
    pairs[1:] *= 2
    occurs = pairs > 0.5  # The rest are zeros, but for the transform's rounding.
    return lags[occurs] * step, pairs[occurs]


def _sheather_jones(values: np.ndarray, is_direct: bool) -> float:
    """Sheather and Jones (1991, JRSS B 53, 683-690), for values of scale 1, from binned pairs."""
    size = len(values)
    distances, pairs = _distances(values)

    def roughness(order: int, width: float) -> float:
        """An estimate of the integral of the square of the density's derivative of that order."""
        scaled = distances / width
        hermite = (-1) ** order * scipy.special.eval_hermitenorm(2 * order, scaled)
        total = (pairs * hermite * np.exp(scaled**2 / -2)).sum() / math.sqrt(2 * math.pi)
        return float(total / (size * (size - 1) * width ** (2 * order + 1)))

    def best(pilot: float) -> float:
        return float((2 * math.sqrt(math.pi) * size * roughness(2, pilot)) ** (-1 / 5))

    # The pilot widths in section 5 of the paper are 0.920 and 0.912 interquartile ranges. Here they
    # are in standard deviations.
    third = roughness(3, 0.912 * 1.349 * size ** (-1 / 9))
    if is_direct:
        return best((6 / math.sqrt(2 * math.pi) / (size * third)) ** (1 / 7))
    factor = 1.357 * (roughness(2, 0.920 * 1.349 * size ** (-1 / 7)) / third) ** (1 / 7)

    def excess(log_width: float) -> float:
        return math.log(best(factor * math.exp(5 / 7 * log_width))) - log_width

    # Tied values give several roots. The search starts below the widest width that any density
    # could need (Terrell 1990, JASA 85, 470-477), over the tenfold range of ?bw.SJ.
    high = math.log(1.144 * size ** (-1 / 5))
    low = high - math.log(10)
    for _ in range(40):
        if excess(low) * excess(high) <= 0:
            return math.exp(scipy.optimize.brentq(excess, low, high))
        low, high = low - 0.2, high + 0.2
    raise DataError('The values are too tied for bw="SJ". Give a number, or "nrd0".')
