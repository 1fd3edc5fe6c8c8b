"""Plots of survival curves, and of effects that change with time."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

import numpy as np
import scipy

from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError, call_given, check_level, choose
from rlike.models.survival.cox.zph import ProportionalHazardsTest
from rlike.models.survival.curves.curves import SurvivalCurves
from rlike.models.survival.curves.intervals import CONF_TYPES, limits
from rlike.plots.base.additions import lines
from rlike.plots.base.legend import draw_legend
from rlike.plots.base.plot import plot
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.keywords import AddedSymbols, Style, SymbolPlot, graphical, styled
from rlike.printing.numbers import format_number, round_significant
from rlike.stats.describe.inputs import vector

_SCALES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    **dict.fromkeys(("S", "surv", "identity", "log", "cumhaz"), np.asarray),
    **dict.fromkeys(("event", "F"), lambda surv: 1 - surv),
    **dict.fromkeys(("pct", "logpct"), lambda surv: 100 * surv),
    "cloglog": lambda surv: np.log(-np.log(surv)),
}
_LOG_AXES = {"log": "y", "logpct": "y", "cloglog": "x"}
_MOST_AT_RISK_ROWS = 12


@method(plot, SurvivalCurves)
@graphical
def _plot_curves(
    x: SurvivalCurves,
    conf_int: bool | float | None = None,
    mark_time: Any = None,
    fun: str | Callable[..., Any] | None = None,
    cumhaz: bool = False,
    conf_type: str | None = None,
    xmax: float | None = None,
    xscale: float = 1,
    yscale: float = 1,
    at_risk: Any = False,
    legend: bool = False,
    **graphics: Unpack[SymbolPlot],
) -> Any:
    fun = _chosen_scale(fun, cumhaz)
    is_plain = legend and not styled(graphics).keys() & {"col", "lty"}
    style = styled(graphics, col=list(range(1, len(x.names() or [0]) + 1)) if is_plain else None)
    axes = style["log"] = style.get("log", "") + _LOG_AXES.get(fun, "")  # type: ignore[arg-type]
    if not (0 < xscale < np.inf and 0 < yscale < np.inf):
        raise ArgumentError("xscale and yscale must be positive numbers, such as 365.25 and 100.")
    ax, names = canvas.fresh_axes(style), x.names()
    has_bands = _bands_wanted(x, conf_int, conf_type)
    looks = _draw(ax, x, style, has_bands, conf_type, mark_time, fun, xmax)
    if fun in ("S", "surv", "identity", "event", "F", "pct", "cumhaz") and "y" not in axes:
        ax.update_datalim([(x.t0, 0)], updatex=False)
        ax.autoscale_view()
    surround.finish(ax, style)
    _relabel(ax.xaxis, 1 / xscale)
    _relabel(ax.yaxis, yscale)
    if legend:
        entries = by_item.by_argument([{"col": 1, "lty": 1} | one for one in looks], ("col", "lty"))
        draw_legend(ax, names or ["All"], entries, loc="best")
    if at_risk is not False:
        _write_at_risk(ax, x, at_risk, looks)
    return ax


@method(lines, SurvivalCurves)
@graphical
def _add_curves(
    x: SurvivalCurves,
    conf_int: bool | float | None = None,
    mark_time: Any = None,
    fun: str | Callable[..., Any] | None = None,
    cumhaz: bool = False,
    conf_type: str | None = None,
    xmax: float | None = None,
    **graphics: Unpack[AddedSymbols],
) -> Any:
    ax = canvas.current_axes(style := styled(graphics), "lines()")
    style["log"] = "".join(name for name in "xy" if getattr(ax, f"get_{name}scale")() == "log")
    has_bands = _bands_wanted(x, conf_int, conf_type)
    _draw(ax, x, style, has_bands, conf_type, mark_time, _chosen_scale(fun, cumhaz), xmax)
    return ax


def _bands_wanted(
    curves: SurvivalCurves, conf_int: bool | float | None, conf_type: str | None
) -> bool | float:
    """By default, only a single curve gets confidence bands."""
    if conf_int is not None:
        return conf_int
    return conf_type != "none" if conf_type else bool(curves.bands) and not curves.names()


def _chosen_scale(fun: Any, cumhaz: bool) -> Any:
    if cumhaz and fun is not None:
        raise ArgumentError("Give fun= or cumhaz=True, but not both.")
    return fun if callable(fun) else choose("fun", "cumhaz" if cumhaz else fun or "S", _SCALES)


def _heights(curves: SurvivalCurves, level: bool | float, conf_type: str | None, fun: Any) -> Any:
    """[curve and its limits, covariates, entry], where the first entry is the common start."""
    steps, found = curves.steps, [curves.steps.cumhaz if fun == "cumhaz" else curves.steps.surv]
    if level is not False:
        check_level("conf_int", level := curves.conf_int if level is True else level)
        usual = "plain" if fun == "cumhaz" else curves.conf_type
        if (
            not curves.has_errors
            or (kind := choose("conf_type", conf_type or usual, CONF_TYPES)) == "none"
        ):
            raise ArgumentError("These curves have no intervals. Make them with a conf_type.")
        if fun == "cumhaz":
            # The limits of type "log" for S are those of type "plain" for the cumulative hazard.
            with np.errstate(divide="ignore"):
                kind = {"plain": "log", "log": "log-log"}.get(kind, kind)
                found += [
                    -np.log(one)
                    for one in limits(np.exp(-steps.cumhaz), steps.std_chaz, kind, level)
                ]
        else:
            found += limits(steps.surv, steps.log_errors, kind, level)
    values = np.insert(np.array(found), 0, 0 if fun == "cumhaz" else 1, axis=-1)
    with np.errstate(all="ignore"):
        moved = call_given("fun", _SCALES.get(fun, fun), values.ravel())
    if np.shape(moved) != (values.size,):
        raise ArgumentError("fun must give one number for each of an array of probabilities.")
    return np.where(np.isfinite(moved), moved, np.nan).reshape(values.shape)


def _draw(
    ax: Any,
    curves: SurvivalCurves,
    style: Style,
    level: bool | float,
    conf_type: str | None,
    mark_time: Any,
    fun: Any,
    xmax: float | None,
) -> list[Style]:
    """Returns the style of each curve."""
    steps, heights = curves.steps, _heights(curves, level, conf_type, fun)
    if "y" in style["log"]:  # As in R, a curve that falls to zero ends just below the others.
        heights[0][heights[0] == 0] = 0.8 * heights[0].min(where=heights[0] > 0, initial=1)
        heights[heights <= 0] = np.nan
    spans = list(zip(steps.runs.starts, steps.ends, strict=True))
    looks = by_item.styles(style, len(spans) * heights.shape[1])
    for place, look in enumerate(looks):
        (start, stop), column = spans[place % len(spans)], place // len(spans)
        entries = np.r_[0, start + 1 : stop + 1]
        times, values = np.append(curves.t0, steps.time[start:stop]), heights[:, column, entries]
        marked = times[1:][steps.n_censor[start:stop] > 0]
        if not isinstance(mark_time, bool | None):
            marked = vector(mark_time, "mark_time")
        elif not ("pch" in style if mark_time is None else mark_time):
            marked = marked[:0]
        if xmax is not None and xmax < times[-1]:
            count = max(1, int(times.searchsorted(xmax, "right")))
            times, values = np.append(times[:count], xmax), values[:, np.r_[:count, count - 1]]
        if "x" in style["log"]:
            times, values = times[times > 0], values[:, times > 0]
        marks.line(ax, times, values[0], look, drawstyle="steps-post")
        for limit in values[1:]:
            marks.line(
                ax,
                times,
                limit,
                look | {"lty": 2, "lwd": 0.7 * look.get("lwd", 1)},
                drawstyle="steps-post",
            )
        if len(times) and len(marked := marked[(marked >= times[0]) & (marked <= times[-1])]):
            # A mark at the time of an event sits halfway down its step.
            after, before = (
                values[0][(times.searchsorted(marked, side) - 1).clip(0)]
                for side in ("right", "left")
            )
            marks.points(ax, marked, (after + before) / 2, {"pch": 3} | look)
    return looks


def _relabel(axis: Any, factor: float) -> None:
    """Label an axis in other units. As in R, later additions still use the original units."""
    if factor != 1:
        low, high = axis.get_view_interval()
        ticks = axis.get_major_locator().tick_values(low * factor, high * factor)
        ticks = ticks[(ticks >= min(low, high) * factor) & (ticks <= max(low, high) * factor)]
        axis.set_ticks(ticks / factor, [f"{tick:g}" for tick in ticks])


def _write_at_risk(ax: Any, curves: SurvivalCurves, at_risk: Any, looks: Sequence[Style]) -> None:
    """A row of numbers under the axis for each group: at its ticks, or at given times."""
    names, table, (low, high) = curves.groups or [""], curves.life_table, sorted(ax.get_xlim())
    if len(names) > _MOST_AT_RISK_ROWS:
        raise ArgumentError(
            f"at_risk has room for {_MOST_AT_RISK_ROWS} groups. Pick some: k[[1, 2]]."
        )
    times = np.asarray(
        ax.get_xticks() if at_risk is True else vector(at_risk, "at_risk"), dtype=float
    )
    times = times[(times >= max(low, curves.t0)) & (times <= high)]
    if not len(times):
        raise ArgumentError("None of the times in at_risk lies within the plot.")
    type_face = surround.font(base="xtick.labelsize")
    spacing = 1.35 * type_face["fontsize"]

    def write(text: str, place: Any, row: int, shift: float = 0, **more: Any) -> Any:
        system = more.pop("across", "data"), ax.xaxis.label
        offset = shift, -spacing * row - 6
        placing = {"xycoords": system, "textcoords": "offset points", "annotation_clip": False}
        return ax.annotate(text, (place, 0), offset, va="top", **placing, **type_face, **more)

    if not ax.get_xlabel():
        ax.set_xlabel(" ")  # The rows of numbers are placed relative to this label.
    write("Number at risk", 0, 0, across="axes fraction", ha="left", weight="bold")
    counts = [table.at_risk_at(stratum, times) for stratum in curves.life_table_strata]
    texts = [[format_number(round(one, 1), 15) for one in row.tolist()] for row in counts]
    margin = -0.35 * type_face["fontsize"] * max(len(row[0]) for row in texts) - 2
    for row, (name, cells, look) in enumerate(zip(names, texts, looks, strict=False), start=1):
        paint = {} if curves.columns else {"color": marks.line_style(look)["color"]}
        write(name, 0, row, margin, across="axes fraction", ha="right", **paint)
        for time, cell in zip(times, cells, strict=True):
            write(cell, time, row, ha="center", **paint)


@method(plot, ProportionalHazardsTest)
@graphical
def _plot_effects(
    x: ProportionalHazardsTest,
    resid: bool = True,
    se: bool = True,
    df: int = 4,
    nsmo: int = 40,
    var: Any = None,
    hr: bool = False,
    **graphics: Unpack[SymbolPlot],
) -> Any:
    """Each term's scaled Schoenfeld residuals, with a natural spline ± two standard errors."""
    test, style, drawn = x if var is None else x.of_terms(var), styled(graphics, lty=[1, 2]), []
    if df < 2 or nsmo < 2 or len(test.y.columns) > canvas.MOST_PANELS:
        raise ArgumentError(
            f"df and nsmo must be 2 or more, and var at most {canvas.MOST_PANELS} terms."
        )
    places, times = np.asarray(test.x), np.asarray(test.time)
    grid = np.linspace(places.min(), places.max(), nsmo)
    knots = np.unique(np.quantile(np.append(grid, places), np.linspace(0, 1, df)))
    basis = scipy.interpolate.CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    axes, looks = canvas.panels(len(test.y.columns), style), by_item.styles(style, 2)
    for ax, (term, column), variance in zip(axes, test.y.items(), np.diag(test.var), strict=True):
        known = column.notna().to_numpy()
        values, at_events = column.to_numpy()[known], basis(places[known])
        if np.linalg.matrix_rank(products := at_events.T @ at_events) < len(knots):
            raise DataError(
                f"{term} has too few times of events for this spline. Give a smaller df=."
            )
        weights = np.linalg.solve(products, basis(grid).T).T
        smooth = weights @ (at_events.T @ values)
        margin = 2 * np.sqrt(variance * (weights * basis(grid)).sum(axis=1))
        shown = np.exp if hr else np.asarray
        if resid:
            dots = {name: one for name, one in style.items() if name in ("pch", "cex", "bg")}
            marks.points(ax, places[known], shown(values), dots)
        marks.line(ax, grid, shown(smooth), looks[0])
        for limit in (smooth - margin, smooth + margin) if se else ():
            marks.line(ax, grid, shown(limit), looks[1])
        drawn.append((ax, ("", "Time", f"{'HR' if hr else 'Beta'}(t) for {term}")))
    result = surround.finish_each(drawn, style | ({"log": "y"} if hr else {}))
    if test.transform != "identity":  # Label the transformed axis with the original times.
        order, by_time = np.argsort(places), np.argsort(times)
        ticks = np.interp(np.linspace(grid[0], grid[-1], 13)[1::2], places[order], times[order])
        ticks = np.unique(round_significant(ticks, 2).clip(times.min(), times.max()))
        for ax in axes:
            ax.set_xticks(
                np.interp(ticks, times[by_time], places[by_time]),
                [f"{one:.3g}" if one < 100 else f"{one:.0f}" for one in ticks],
            )
    return result
