import numpy as np
import pytest

from rlike import ArgumentError, DataError, anova, lm, lmer, na_omit


def test_different_rows_are_refused_even_if_the_counts_agree(frame):
    frame.loc[1, "y"] = frame.loc[2, "y"]
    frame.loc[1, "x"] = frame.loc[2, "z"] = np.nan
    with pytest.raises(DataError, match=r"different rows \(59 and 59\).*missing in x, z"):
        anova(lm("y ~ x", frame), lm("y ~ z + g", frame))
    halves = [half.reset_index() for half in (frame[:30], frame[30:])]
    with pytest.raises(DataError, match="different rows"):
        anova(lm("y ~ 1", halves[0]), lm("y ~ g", halves[1]))


def test_the_same_rows_are_accepted_in_any_form(frame):
    frame.loc[1, "x"] = np.nan
    large = lm("y ~ x + z", frame)
    expected = str(anova(lm("y ~ x", frame), large))
    for data in (na_omit(frame).reset_index(), frame.sample(frac=1, random_state=0)):
        assert str(anova(lm("y ~ x", data), large)) == expected


def test_other_responses_and_weights_are_refused(frame):
    with pytest.raises(ArgumentError, match="responses differ"):
        anova(lm("y ~ x", frame), lm("z ~ x", frame))
    with pytest.raises(DataError, match="different weights"):
        anova(lm("y ~ x", frame), lm("y ~ x + z", frame, weights="w"))
    with pytest.raises(ArgumentError, match="takes a fit"):
        anova(frame)


def test_a_mixed_model_goes_first(frame):
    with pytest.raises(ArgumentError, match="mixed model first"):
        anova(lm("y ~ x", frame), lmer("y ~ x + (1 | g)", frame))
