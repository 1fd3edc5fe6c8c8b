"""Kaplan-Meier curves, with Greenwood's or robust errors."""

from dataclasses import replace
from functools import partial

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, check_level, choose
from rlike.fits.specification import Specification
from rlike.language.values.exact import distinct
from rlike.models.survival.curves.curves import SurvivalCurves
from rlike.models.survival.curves.intervals import CONF_TYPES
from rlike.models.survival.curves.steps import Steps
from rlike.models.survival.risk.clusters import ID, cluster_label, is_robust
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.life_table import LifeTable
from rlike.models.survival.risk.lifetimes import Lifetimes
from rlike.models.survival.risk.runs import Runs

_OLD_TYPES = {"kaplan-meier": (1, 1), "fleming-harrington": (2, 1), "fh2": (2, 2)}


def kaplan_meier(specification: Specification, source: RowSource) -> SurvivalCurves:
    options = specification.options
    stype, ctype = options["stype"] or 1, options["ctype"] or 1
    if options["type"] is not None:
        if options["stype"] or options["ctype"]:
            raise ArgumentError(
                "type= is the older form of stype= and ctype=. Give one or the other."
            )
        stype, ctype = _OLD_TYPES[choose("type", options["type"], _OLD_TYPES)]
    if not {stype, ctype} <= {1, 2}:
        raise ArgumentError(f"stype and ctype are 1 or 2, not {stype!r} and {ctype!r}.")
    groups = Groups.on_rows(source, source.recipe.design.terms.further)
    table = LifeTable.on_rows(source, groups, options["timefix"])
    t0 = min(0.0, table.times[table.counts[0] + table.counts[1] > 0].min())
    if options["start_time"] is not None:
        t0, table = options["start_time"], table.starting_at(options["start_time"], groups.titles())
    is_robust_ = options["se_fit"] and is_robust(source, options["robust"], table.has_entries)
    steps = _estimate(table, stype, ctype)
    if is_robust_:
        if ctype == 2:
            raise ArgumentError("Robust errors need ctype=1. Otherwise give robust=False.")
        steps = _with_robust_errors(steps, source, groups, table, stype)
    leaving, subjects = table.counts[0] + table.counts[1], None
    records = np.add.reduceat(leaving, table.runs.starts)
    if ID in source.recipe.design.prototypes:
        subjects, continued = _subjects(source.in_memory("survfit() with id="), groups, table)
        steps, leaving = (
            replace(steps, n_censor=steps.n_censor - continued[1]),
            leaving - continued[0],
        )
    return SurvivalCurves(
        specification.call,
        steps.take(leaving.nonzero()[0]) if table.has_entries else steps,
        *interval_options(options["conf_type"], options["conf_int"], options["se_fit"]),
        groups.titles() if len(groups) > 1 else None,
        None,
        records,
        table,
        np.arange(len(groups)),
        t0=t0,
        logse=not is_robust_,
        dropped=source.census.dropped,
        subjects=subjects,
    )


def interval_options(conf_type: str, conf_int: float, se_fit: bool) -> tuple[str, float, bool]:
    check_level("conf_int", conf_int)
    kind = choose("conf_type", conf_type, CONF_TYPES)
    return kind if se_fit else "none", conf_int, se_fit


def _share(values: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """`values / totals`, but zero wherever a value is zero."""
    return np.divide(values, totals, out=np.zeros(len(values)), where=values > 0)


def _estimate(table: LifeTable, stype: int, ctype: int) -> Steps:
    runs, at_risk, (censored, events, _) = table.runs, table.at_risk, table.weights
    hazard = _share(events, at_risk)
    hazard_variance = _share(hazard, at_risk)
    if ctype == 2:  # Tied events happen in turn, each with an equal share of their weight.
        counts = table.counts[1].astype(np.intp)
        entry = np.arange(len(counts)).repeat(counts)
        each = (events / counts.clip(1))[entry]
        left = at_risk[entry] - each * (np.arange(len(entry)) - (counts.cumsum() - counts)[entry])
        hazard = np.bincount(entry, _share(each, left), len(counts))
        hazard_variance = np.bincount(entry, _share(each, left**2), len(counts))
    cumhaz, std_chaz = runs.sums(hazard), np.sqrt(runs.sums(hazard_variance))
    if stype == 2:
        surv, errors = np.exp(-cumhaz), std_chaz
    else:
        survivors = at_risk - events
        surv = runs.products(np.where(events > 0, _share(survivors, at_risk), 1))
        greenwood = runs.sums(_share(events * (survivors > 0), at_risk * survivors))
        errors = np.where(surv > 0, np.sqrt(greenwood), np.inf)
    curves = (one[None] for one in (surv, errors, cumhaz, std_chaz))
    return Steps(table.strata, table.times, at_risk, events, censored, *curves)


def _with_robust_errors(
    steps: Steps, source: RowSource, groups: Groups, table: LifeTable, stype: int
) -> Steps:
    """The infinitesimal jackknife: sums of each cluster's squared influence."""
    if (label := cluster_label(source)) is not None:
        source.in_memory(f"survfit() with {label.strip('()')}=")
    hazard = _share(steps.n_event, steps.n_risk)

    def errors(exposed: np.ndarray) -> np.ndarray:
        jumps = _share((steps.n_event > 0) * (exposed > 0) + 0.0, exposed)
        drift = table.runs.sums(hazard * jumps)
        task = partial(_influence_squares, groups, label, table, jumps, drift)
        aa, ab, bb = table.runs.sums(source.reduce(task, partial(np.sum, axis=0)))
        return np.asarray(np.sqrt((aa + drift * (2 * ab + drift * bb)).clip(0)))[None]

    std_chaz = errors(steps.n_risk)
    of_log = std_chaz if stype == 2 else errors(steps.n_risk - steps.n_event) * (steps.surv > 0)
    return replace(steps, log_errors=of_log, std_chaz=std_chaz)


def _influence_squares(
    groups: Groups,
    label: str | None,
    table: LifeTable,
    jumps: np.ndarray,
    drift: np.ndarray,
    matrix: DesignMatrix,
) -> np.ndarray:
    """How the sums of A², AB and B² over the clusters change at each time.

    A row's influence on the cumulative hazard falls with the `drift` while it is at risk, and jumps
    at its event. So a cluster's influence is A + B drift, where A and B change only as its rows
    enter and leave.
    """
    rows = Lifetimes.of(matrix.frame, groups)
    clusters = np.arange(len(matrix)) if label is None else distinct(matrix.variable(label))[0]
    begin = table.runs.starts[rows.strata]
    leave = table.places(rows.strata, rows.stop)
    enter = begin - 1 if rows.start is None else table.places(rows.strata, rows.start)
    weights = rows.weighted(leave >= begin) + 0.0  # With start_time, some have left already.
    at_entry = np.where(enter >= begin, drift[enter], 0)
    places = np.concatenate([np.maximum(enter, begin), np.maximum(leave, begin)])
    a = np.concatenate([weights * at_entry, weights * (rows.event * jumps[leave] - drift[leave])])
    owners = np.tile(rows.strata * len(matrix) + clusters, 2)
    order = np.lexsort((places, owners))
    runs = Runs(owners[order])
    a, b = runs.sums(np.array([a, np.concatenate([-weights, weights])])[:, order])
    changes = [one - runs.previous(one, 0) for one in (a * a, a * b, b * b)]
    return np.array([np.bincount(places[order], one, len(drift)) for one in changes], dtype=float)


def _subjects(
    matrix: DesignMatrix, groups: Groups, table: LifeTable
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's number of ids, and the count and weight of continued rows at each time.

    A row is continued if it is censored just as the same id's next row in its group begins.
    """
    rows, ids = Lifetimes.of(matrix.frame, groups), distinct(matrix.variable(ID))[0]
    order = np.lexsort((rows.stop, ids))
    earlier, later = order[:-1], order[1:]
    is_same = ids[earlier] == ids[later]
    gaps = (0 if rows.start is None else rows.start[later]) - rows.stop[earlier]
    if (overlaps := is_same & (gaps < -table.tolerance)).any():
        shown = matrix.frame.labels[[earlier[overlaps][0], later[overlaps][0]]].tolist()
        raise DataError(
            f"The rows {shown[0]!r} and {shown[1]!r} have one id, but their times overlap. "
            "For related subjects, give cluster= in place of id=."
        )
    places = table.places(rows.strata, rows.stop)
    is_counted = places >= table.runs.starts[rows.strata]
    goes_on = is_same & (gaps <= table.tolerance) & (rows.strata[earlier] == rows.strata[later])
    continued = earlier[goes_on & ~rows.event[earlier] & is_counted[earlier]]
    weights = None if rows.weights is None else rows.weights[continued]
    sums = [np.bincount(places[continued], one, len(table.times)) for one in (None, weights)]
    pairs = np.unique((rows.strata * len(ids) + ids)[is_counted])
    return np.bincount(pairs // len(ids), None, len(groups)), np.array(sums)
