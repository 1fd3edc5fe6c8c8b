"""Whether the levels of a response are in an order that the user can have meant."""

import re
from collections.abc import Sequence

from rlike.errors import DataError, listing, warn
from rlike.fits.responses import Response
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import Call, Node
from rlike.language.values.collation import collate
from rlike.language.values.kinds import Factor, Value, kind_of


class OrderedResponse(Response):
    def check(self, function: str, label: str, prototype: Value) -> None:
        kind = kind_of(prototype)
        if not isinstance(prototype, Factor):
            advice = f' If its values are ratings, write "factor({label}) ~ ...".'
            raise DataError(
                f"polr() needs a factor, but the response {label!r} is of type {kind!r}."
                + advice * (kind == "numeric")
            )
        levels = prototype.in_order().levels
        if len(levels) < 3:
            return
        if kind != "text":
            is_made = _sorts_levels(parse(label))
            if not ((is_made or kind == "factor") and _looks_sorted(levels)):
                return
            if not (is_made or _is_out_of_order(levels)):
                # The order may be right, as in "mild, moderate, severe". The user made this factor,
                # and R accepts it, so only warn.
                warn(
                    f"The response {label!r} is an unordered factor, so its levels are taken in "
                    f"alphabetical order: {listing(levels)}. Make it ordered to say that this is "
                    "meant."
                )
                return
        state = "is text, which has no order" if kind == "text" else "is in alphabetical order"
        raise DataError(
            f"The response {label!r} {state}: {listing(levels)}. Give its order, from the lowest, "
            'as in d["y"] = factor(d["y"], levels=["low", "mid", "high"], ordered=True), and then '
            'write "y ~ ...".'
        )


def _sorts_levels(response: Node) -> bool:
    """Whether the formula makes the factor, and gives it no levels."""
    match response:
        case Call("factor" | "ordered" | "as.ordered", _, keywords):
            return set(keywords[1:]) <= {"ordered"}
    return False


def _looks_sorted(levels: Sequence[str]) -> bool:
    """Whether the levels seem to be in alphabetical order by accident.

    "high, low, mid" and "1, 10, 2" do. Codes such as "a, b, c" are meant to be in that order.
    """
    if list(levels) not in (list(collate(levels)), sorted(levels)):
        return False
    if all(re.search(r"\d", one) for one in levels):
        return _is_out_of_order(levels)
    return all(re.match(r"[^\W\d_]{2}", one) for one in levels)


# The words of common rating scales, from one end to the other.
_SCALES = (
    "none|no|absent, low|lo|little|less|small|short|mild|slight|weak|young, "
    "mid|middle|med|medium|moderate|average|normal|some|right, "
    "high|hi|much|more|large|big|long|severe|strong|old",
    "bad|poor|worse, fair|average|ok|same, good|better, excellent|great",
    "disagree|dissatisfied|unsatisfied|unlikely|unhappy|negative|oppose|no, "
    "neutral|neither|undecided|unsure|maybe|somewhat, "
    "agree|satisfied|likely|happy|positive|support|yes",
    "never, rarely|seldom, sometimes|occasionally, often|frequently|usually, always",
)


def _is_out_of_order(levels: Sequence[str]) -> bool:
    """Whether the levels' numbers do not rise, or their words go up and down a common scale."""
    numbers = [re.search(r"-?\d+(\.\d+)?", one) for one in levels]
    if all(numbers):
        values = [float(one[0]) for one in numbers if one]
        return values != sorted(values)
    for scale in _SCALES:
        steps = [re.compile(rf"\b({step})\b", re.IGNORECASE) for step in scale.split(", ")]
        found = ([rank for rank, step in enumerate(steps) if step.search(one)] for one in levels)
        ranks = [own[0] for own in found if own]
        if ranks not in (sorted(ranks), sorted(ranks, reverse=True)):
            return True
    return False
