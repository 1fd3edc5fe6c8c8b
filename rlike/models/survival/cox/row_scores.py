"""Each row's expected events and score, under the fit's own rule for ties."""

import numpy as np

from rlike.models.survival.cox.hazard import Hazard
from rlike.models.survival.risk.risk_sets import RiskRows


def expected_events(coefficients: np.ndarray, hazard: Hazard, rows: RiskRows) -> np.ndarray:
    return np.asarray(np.exp(rows.log_risk(coefficients)) * hazard.faced_by(rows))


def score_residuals(coefficients: np.ndarray, hazard: Hazard, rows: RiskRows) -> np.ndarray:
    """[column, row]: x less the risk set's mean, summed over the row's martingale increments."""
    risk, event = np.exp(rows.log_risk(coefficients)), rows.lifetimes.event
    martingale = event - risk * hazard.faced_by(rows)
    (steps, spared), at_events = hazard.mean_steps(), hazard.expected_values()
    found = np.empty(rows.x.shape)

    def fill(place: int) -> None:
        faced = rows.while_at_risk(steps[place], spared[place], hazard.steps)
        found[place] = rows.x[place] * martingale + risk * faced
        found[place] -= event * at_events[place][rows.leave]

    rows.spread(fill, range(len(found)))
    return found


def weighted_scores(
    coefficients: np.ndarray, hazard: Hazard, kept: np.ndarray, rows: RiskRows
) -> np.ndarray:
    scores = score_residuals(coefficients, hazard, rows)
    return rows.lifetimes.weighted(scores if len(kept) == len(scores) else scores[kept])


def schoenfeld_residuals(hazard: Hazard, rows: RiskRows) -> tuple[np.ndarray, np.ndarray]:
    """The rows with an event, by stratum and time, and their x less its expected value."""
    events = rows.lifetimes.event.nonzero()[0]
    events = events[np.argsort(rows.leave[events], kind="stable")]
    return events, rows.x[:, events] - hazard.expected_values()[:, rows.leave[events]]
