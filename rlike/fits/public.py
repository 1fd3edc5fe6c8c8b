"""The public names of this folder."""

from rlike.fits.extract import (
    coef,
    coefficients,
    deviance,
    df_residual,
    fitted,
    fitted_values,
    formula,
    model_frame,
    model_matrix,
    nobs,
    resid,
    residuals,
    sigma,
    vcov,
)
from rlike.fits.update import update

__all__ = [
    "coef",
    "coefficients",
    "deviance",
    "df_residual",
    "fitted",
    "fitted_values",
    "formula",
    "model_frame",
    "model_matrix",
    "nobs",
    "resid",
    "residuals",
    "sigma",
    "update",
    "vcov",
]
