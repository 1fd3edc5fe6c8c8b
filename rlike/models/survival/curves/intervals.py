"""Pointwise confidence limits of a survival curve."""

import numpy as np
import scipy

from rlike.printing.numbers import UNDEFINED

CONF_TYPES = ("log", "log-log", "plain", "none", "logit", "arcsin")


def limits(
    surv: np.ndarray, log_errors: np.ndarray, conf_type: str, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """Limits from the standard errors of log S. Each type is symmetric on its own scale."""
    with np.errstate(all="ignore"):
        margin = np.multiply.outer([-1, 1], scipy.special.ndtri((1 + level) / 2) * log_errors)
        if conf_type == "log":
            found = surv * np.exp(margin)
        elif conf_type == "log-log":
            found = surv ** np.exp(margin / np.log(surv))
        elif conf_type == "logit":
            found = scipy.special.expit(scipy.special.logit(surv) + margin / (1 - surv))
        elif conf_type == "arcsin":
            angle = np.arcsin(np.sqrt(surv)) + margin * np.sqrt(surv / (1 - surv)) / 2
            found = np.sin(angle.clip(0, np.pi / 2)) ** 2
        else:
            found = surv * (1 + margin)
    found = np.where(log_errors == 0, surv, found.clip(0, 1))
    found[:, np.isinf(log_errors)] = np.nan
    lower, upper = np.where(np.isnan(found), UNDEFINED if conf_type == "plain" else np.nan, found)
    return lower, upper
