"""The covariance when errors are correlated within clusters, as in the R package sandwich."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, combinations
from typing import Any

import numpy as np

from rlike.after.robust.cluster_scores import Clustering, cluster_products
from rlike.after.robust.robust import row_products
from rlike.after.robust.row_codes import named_variables, row_codes
from rlike.after.robust.scores import Robust, RowScores, check_type, counted_rows, per_residual_df
from rlike.after.selection.submodels import keeping_rows
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.text_checks import check_groups
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, choose, listing
from rlike.fits.capabilities import WorkingFit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import call, parts_of
from rlike.language.formulas.terms import Formula
from rlike.language.values.convert import as_factor
from rlike.language.values.kinds import kind_of, stored_array, text
from rlike.numerics.threads import blas_for
from rlike.results.tables import Table


def vcovCL(
    x: Robust,
    cluster: Any = None,
    type: str | None = None,
    *,
    fix: bool = False,
    cadjust: bool = True,
    multi0: bool = False,
    complete: bool = False,
) -> Table:
    """The covariance of the coefficients when errors are correlated within clusters.

    `cluster` is a formula such as "~ firm + year", or labels for the rows of the data or of the
    fit. `type` is "HC0" to "HC3": by default "HC1" for `lm`, and "HC0" for other models.
    `cadjust` scales by G / (G - 1) for G clusters. With several clusterings, `multi0` takes HC0
    for the intersection of them all, and `fix` sets negative eigenvalues to zero. `complete` is as
    in `vcovHC`.

    >>> vcovCL(lm("mpg ~ wt", data=mtcars), cluster="~ cyl").round(3)
                (Intercept)     wt
    (Intercept)      15.381 -3.762
    wt               -3.762  0.922
    """
    kind = choose(
        "type", "HC0" if type == "HC" else type or x.cluster_type, ("HC0", "HC1", "HC2", "HC3")
    )
    check_type(x, kind, isinstance(x, WorkingFit))
    if cluster is None:
        scoring = RowScores.of(x, complete)
        meat = row_products(x, scoring, kind) * _scale(x, kind, counted_rows(x), cadjust)
        return scoring.covariance(x, meat)
    scoring = RowScores.of(x, complete, in_q=kind in ("HC2", "HC3"))
    source, ways = _clusterings(x, cluster, Caller(vcovCL).scope)
    meat = np.zeros((len(scoring.columns),) * 2)
    # Inclusion and exclusion, so that rows that share several clusters count once.
    for size in range(1, len(ways) + 1):
        for chosen in combinations(ways, size):
            if multi0 and size == len(ways) > 1:
                part = row_products(x, scoring, "HC0")
            else:
                with blas_for(len(meat)):
                    part, count = cluster_products(x, scoring, source, chosen, kind)
                part *= _scale(x, kind, count, cadjust)
            meat -= (-1) ** size * part
    covariance = scoring.covariance(x, meat)
    return _without_negatives(covariance) if fix else covariance


def _scale(fit: Robust, kind: str, clusters: int, cadjust: bool) -> float:
    if clusters < 2:
        raise DataError("cluster has only one value, but two clusters or more are needed.")
    share = (clusters - 1) / clusters
    by_kind = {"HC0": 1.0, "HC1": per_residual_df(fit, counted_rows(fit) - 1)}.get(kind, share)
    return by_kind / share if cadjust else by_kind


def _without_negatives(covariance: Table) -> Table:
    if not np.isfinite(covariance.to_numpy()).all():
        return covariance
    values, vectors = np.linalg.eigh(covariance.to_numpy())
    if (values >= 0).all():
        return covariance
    return Table(vectors * values.clip(0) @ vectors.T, covariance.index, covariance.columns)


def _clusterings(
    fit: Robust, cluster: Any, scope: Mapping[str, Any]
) -> tuple[RowSource, list[Clustering]]:
    """The fit's rows, and each way of clustering them."""
    if not fit.source.is_lazy:
        found = row_codes(fit.source, cluster, "cluster", scope)
        return fit.source, [partial(_known, codes) for codes in found]
    if not isinstance(cluster, str | Formula):
        raise ArgumentError('With Dask data, cluster must name columns, as in "~ firm".')
    variables = named_variables(cluster, "cluster")
    factors = [call("factor", node) for node in variables.values()]
    nodes = [*variables.values(), *factors]
    request = replace(fit.recipe.request, formula=keeping_rows(fit.terms.formula, nodes))
    request = replace(request, grammar=request.grammar.also_reading(nodes))
    source = fit.source.reopened(replace(request, na_action="na.omit"), scope)
    if lost := fit.census.rows - source.census.rows:
        raise DataError(f"{listing(variables)} is missing on {lost:,} of the fitted rows.")
    kinds = {source.recipe.per_row.get(part) for node in nodes for part in parts_of(node)}
    if "text" in kinds:
        _check_spellings(source, list(variables))
    return source, [partial(_codes, deparse(node)) for node in factors]


def _check_spellings(source: RowSource, variables: list[str]) -> None:
    """Two spellings of one cluster may lie in different partitions."""
    parts = source.collect(partial(_texts, variables))
    for label, found in zip(variables, zip(*parts, strict=True), strict=True):
        spellings = list(dict.fromkeys(chain(*found)))
        check_groups(label, text(np.arange(len(spellings)), spellings))


def _texts(variables: list[str], matrix: DesignMatrix) -> list[tuple[str, ...]]:
    values = map(matrix.frame.value, variables)
    return [as_factor(one).used_levels() if kind_of(one) == "text" else () for one in values]


def _known(codes: np.ndarray, _: DesignMatrix) -> np.ndarray:
    return codes


def _codes(variable: str, matrix: DesignMatrix) -> np.ndarray:
    """`factor()` has gathered the levels of all partitions, so they agree on the codes."""
    return stored_array(matrix.frame.value(variable))
