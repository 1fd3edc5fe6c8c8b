"""Taking things out of a generalised linear model: residuals, predictions and new responses."""

from typing import Any

import numpy as np

from rlike.after.prediction.predict import predict, predictions, residuals_by_row
from rlike.after.prediction.predictor import Predictor
from rlike.dispatch import method
from rlike.errors import ArgumentError, choose
from rlike.fits.by_row import as_data_was
from rlike.fits.covariance import TriangleCovariance
from rlike.fits.extract import residuals
from rlike.fits.families.extract import family, weights
from rlike.fits.families.family import Family
from rlike.fits.families.simulation import simulated_responses
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.summary import chosen_dispersion
from rlike.stats.random.simulation import simulate


@method(family, GeneralisedModel)
def _family(fit: GeneralisedModel) -> Family:
    return fit.family


@method(weights, GeneralisedModel)
def _weights(fit: GeneralisedModel, type: str = "prior") -> Any:
    is_prior = choose("type", type, ("prior", "working")) == "prior"
    return fit.prior_weights if is_prior else fit.weights


@method(simulate, GeneralisedModel)
def _simulate(fit: GeneralisedModel, nsim: int = 1, seed: float | None = None) -> Any:
    frame = fit.source.in_memory("simulate()").frame
    table = simulated_responses(
        fit.design.prototypes[str(fit.terms.response)],
        fit.family,
        fit.dispersion,
        lambda: np.tile(np.asarray(fit.fitted_values), nsim),
        np.asarray(fit.prior_weights),
        frame.padded(np.empty(len(frame)))[1],
        nsim,
        seed,
    )
    return as_data_was(frame, table)


@method(residuals, GeneralisedModel)
def _residuals(fit: GeneralisedModel, type: str = "deviance") -> Any:
    return residuals_by_row(fit, type)


@method(predict, GeneralisedModel)
def _predict(
    fit: GeneralisedModel,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    level: float = 0.95,
    type: str = "link",
    terms: str | list[str] | None = None,
    weights: Any = None,
    dispersion: float | None = None,
) -> Any:
    kind = choose("type", type, ("link", "response", "terms"))
    variance, df = chosen_dispersion(fit, dispersion)
    predictor = Predictor.of(fit, se_fit, interval, level)._replace(
        covariance=TriangleCovariance(fit.solution, variance), df=df, variance=variance
    )
    is_normal = (fit.family.family, fit.family.link) == ("gaussian", "identity")
    if predictor.interval == "prediction" and not is_normal:
        raise ArgumentError(
            f"A prediction interval needs normal errors, but the family is {fit.family.family} "
            f'with the {fit.family.link} link. For the mean, ask for interval="confidence".'
        )
    predictor = predictor._replace(link=fit.link if kind == "response" else None)
    return predictions(fit, predictor.of_terms(fit, terms, kind == "terms"), newdata, weights)
