"""Taking things out of a generalised linear model: its family, residuals and predictions."""

from typing import Any

from rlike.after.prediction.predict import predict, predictions, residuals_by_row
from rlike.after.prediction.predictor import Predictor
from rlike.dispatch import method
from rlike.errors import ArgumentError, choose
from rlike.fits.capabilities import WorkingFit
from rlike.fits.covariance import TriangleCovariance
from rlike.fits.extract import residuals
from rlike.fits.families.family import Family, gaussian
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.summary import chosen_dispersion


def family(object: WorkingFit) -> Family:
    """The family and link of a fit.

    >>> family(glm("am ~ wt", binomial, mtcars)).link
    'logit'
    """
    return object.family if isinstance(object, GeneralisedModel) else gaussian()


def weights(object: WorkingFit, type: str = "prior") -> Any:
    """The weights that were given, times the trials; or the "working" ones of the last step.

    >>> head(weights(glm("cbind(Menarche, Total - Menarche) ~ Age", binomial, menarche)), 2)
      1   2
    376 200
    """
    is_prior = choose("type", type, ("prior", "working")) == "prior"
    if is_prior and isinstance(object, GeneralisedModel):
        return object.prior_weights
    return object.weights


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
