"""A toy model supplies a basis, and the shared code does the rest."""

import pickle
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from rlike import *
from rlike.after.means.model_basis import PseudoFactor, linear_basis, model_basis
from rlike.datasets import birthwt
from rlike.dispatch import method

LOGISTIC = glm("low ~ factor(race) + smoke + lwt", binomial, birthwt)


@dataclass(frozen=True, repr=False, eq=False)
class TwoClasses(type(LOGISTIC)):
    pass


def toy(fit=LOGISTIC):
    return TwoClasses(**{one.name: getattr(fit, one.name) for one in fields(fit)})


def both_probabilities(estimates, matrix):
    x, offset = matrix.block(slice(0, len(matrix))).T, matrix.frame.offset
    p = expit(x @ estimates + (0 if offset is None else offset))
    gradient = (p * (1 - p))[:, None] * x
    return np.stack([1 - p, p], axis=1), np.stack([-gradient, gradient], axis=1)


@method(model_basis, TwoClasses)
def _basis(fit, mode: str = "prob"):
    if mode == "doubled":
        return replace(linear_basis(fit), to_columns=2 * np.eye(fit.rank), df=7)
    return replace(
        linear_basis(fit),
        scale=None,
        heading="prob",
        predictions=partial(both_probabilities, fit.estimates),
        outcomes=PseudoFactor("class", ["no", "yes"]),
    )


@pytest.mark.parametrize(
    "options",
    [{}, dict(weights="cells"), dict(weights="proportional"), dict(offset=1), dict(vcov=vcovHC)],
)
def test_predictions_are_averaged_as_a_regridded_link_is(options):
    own = emmeans(toy(), "~ race | class", **options)
    expected = emmeans(LOGISTIC, "~ race", regrid="response", **options)
    assert list(own["class"]) == ["no"] * 3 + ["yes"] * 3
    assert list(own["prob"]) == approx([*(1 - expected["prob"]), *expected["prob"]])
    assert list(own["SE"]) == approx([*expected["SE"]] * 2)
    assert list(pairs(pickle.loads(pickle.dumps(own)))["SE"][3:]) == approx(
        list(pairs(expected)["SE"])
    )


def test_trends_of_one_outcome():
    own = emtrends(toy(), "~ race", "lwt", at={"class": "yes"})
    expected = emtrends(LOGISTIC, "~ race", "lwt", regrid="response")
    assert own[["lwt.trend", "SE"]].to_numpy() == approx(expected[["lwt.trend", "SE"]].to_numpy())


def test_the_mean_of_all_classes_is_known_exactly():
    means = emmeans(toy(), "~ race")
    assert (list(means["prob"]), list(means["SE"])) == (approx([0.5] * 3), [0] * 3)


def test_a_cell_without_data_has_no_prediction():
    fit = glm("low ~ factor(race) * ui", binomial, birthwt, subset="race != 2 | ui == 0")
    means = emmeans(toy(fit), "~ race * ui", at={"class": "yes"})
    assert list(means["prob"].isna()) == [False] * 4 + [True, False]


def test_a_model_has_options_of_its_own():
    own, usual = emmeans(toy(), "~ race", mode="doubled"), emmeans(LOGISTIC, "~ race")
    assert list(own["emmean"]) == approx(list(2 * usual["emmean"]))
    assert list(own["df"]) == [7] * 3
    with pytest.raises(RlikeError, match=r"emmeans\(\) has no argument 'mode'"):
        emmeans(LOGISTIC, "~ race", mode="prob")
    with pytest.raises(RlikeError, match="Did you mean 'weights'"):
        emmeans(toy(), "~ race", wieghts="cells")
    with pytest.raises(RlikeError, match="'mode' needs the fit"):
        emmeans(usual, "~ race", mode="prob")
