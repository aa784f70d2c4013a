"""The Board's charts: the fan, the pace curves, and a series' actuals running on into forecasts."""

from itertools import accumulate
from typing import Any

from openpyxl.chart import AreaChart, BarChart, LineChart
from openpyxl.chart.axis import DateAxis, TextAxis
from openpyxl.chart.data_source import StrRef
from openpyxl.chart.series import SeriesLabel
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ....history.horizon import MONTH
from ... import charts, style, tables
from ..kind import Kind
from ..points import LAYOUT

SHORTEST_MONTH, LABELLED_PERIODS = 27, 6
EARLIER_COLOURS = (style.TEAL, "8C8C8C", "C4C4C4")


def column(points: Worksheet, key: str) -> charts.Reference:
    declared = next(column for column in LAYOUT.columns if column.key == key)
    letter = next(c.column_letter for c in points[tables.TOP] if c.value == declared.title)
    last = tables.TOP + (declared.size or 1)
    return charts.cells(points, f"{letter}{tables.TOP + 1}:{letter}{last}")


def _name_from(points: Worksheet, series: Any, name: str) -> None:
    assert points.parent is not None
    series.tx = SeriesLabel(StrRef(points.parent.defined_names[name].attr_text))


def _banded(points: Worksheet, prefix: str, lines: LineChart) -> BarChart:
    """The lines, over a shaded area that a white one hides up to the foot of the range.

    Saving in LibreOffice would unstack a stacked pair. It also draws the first area in front, where
    Excel draws the last, so there is a white one at each end.
    """
    foot, top = (column(points, f"{prefix}_{edge}") for edge in ("base", "top"))
    band = AreaChart(grouping="standard", varyColors=False)
    charts.add_block(band, "Below the range", foot, "FFFFFF")
    charts.add_block(band, "Range", top, charts.SEE_THROUGH)
    charts.add_block(band, "Below the range", foot, "FFFFFF")
    # Unseen bars hold the axes: openpyxl forgets an area chart's when a user's script loads it.
    frame = BarChart(varyColors=False)
    charts.add_block(frame, "Below the range", foot, None)
    lines.x_axis.crosses, lines.y_axis.majorGridlines, lines.legend = "min", None, None
    for part in ("x_axis", "y_axis", "title", "legend", "roundedCorners", "graphical_properties"):
        setattr(frame, part, getattr(lines, part))
    for chart in (frame, band, lines):
        chart.set_categories(column(points, f"{prefix}_date"))
    frame += band
    frame += lines
    return frame


def _dates() -> DateAxis:
    return DateAxis(axId=10, crossAx=100, baseTimeUnit="days")


def _fan(points: Worksheet, kind: Kind) -> BarChart:
    """A line with nothing to show lies under the forecast's."""
    lines = LineChart(varyColors=False)
    for key, name in (
        {"lower": "Quoted low", "upper": "Quoted high"}.items() if kind.published else ()
    ):
        quoted = charts.add_line(lines, name, column(points, f"quoted_{key}"), None, "8C8C8C")
        quoted.graphicalProperties.line.width = 9_000
    charts.add_line(lines, "Budget", column(points, "fan_target"), None, style.AMBER, dashed=True)
    charts.add_line(lines, "Forecast", column(points, "fan"), None, style.NAVY)
    lines.x_axis = _dates()
    lines.x_axis.majorTimeUnit, lines.x_axis.majorUnit = "days", kind.days_labelled
    title = "The forecast, its range, and the budget or final (dashed)"
    charts.dress(
        lines,
        title + ". Grey lines: the range quoted" * kind.published,
        ("", "d mmm"),
        ("", kind.quantity),
    )
    return _banded(points, "fan", lines)


def _timeline(points: Worksheet, kind: Kind) -> BarChart:
    lines = LineChart(varyColors=False)
    charts.add_line(lines, "Actual, then forecast", column(points, "period"), None, style.NAVY)
    apart = LABELLED_PERIODS if kind.periods else 1
    if kind.gap < 1:
        shown, lines.x_axis = "d mmm hh:mm", TextAxis(tickLblSkip=apart)
    else:
        shown, lines.x_axis = "mmm yy", _dates()
        months = round(kind.gap / MONTH) if kind.gap > SHORTEST_MONTH else 0
        if months:
            lines.x_axis.majorTimeUnit, lines.x_axis.majorUnit = "months", apart * months
        else:
            shown = "d mmm yy"
            lines.x_axis.majorTimeUnit, lines.x_axis.majorUnit = "days", round(apart * kind.gap)
    title = "The actuals so far, then any forecast with its range shaded"
    charts.dress(lines, title, ("", shown), ("", kind.quantity))
    return _banded(points, "period", lines)


def _pace(points: Worksheet, kind: Kind) -> Any:
    chart = charts.scatter()
    colours = (style.NAVY, *EARLIER_COLOURS)
    for curve in range(kind.curves, -1, -1):
        counts, days = (column(points, f"pace{curve}_{axis}") for axis in ("count", "days"))
        series = charts.add_line(chart, "", counts, days, colours[curve])
        series.graphicalProperties.line.width = 20_000 if curve else 36_000
        _name_from(points, series, f"curve{curve}_name")
    title = "The count, by days to go, against earlier times"
    charts.dress(chart, title, ("", "-0;0;0"), ("", kind.quantity))
    chart.y_axis.crosses = "min"
    return chart


def add(sheet: Worksheet, points: Worksheet, kind: Kind, row: int) -> None:
    """Side by side, filling one tall row."""
    drawn = [_timeline(points, kind) if kind.periods else _fan(points, kind)]
    if kind.counted:
        drawn.append(_pace(points, kind))
    elif not kind.periods:
        drawn.append(_timeline(points, kind))
    letters = map(get_column_letter, range(1, sheet.max_column + 1))
    edges = [0.0, *accumulate(sheet.column_dimensions[letter].width for letter in letters)]
    middle = min(range(len(edges)), key=lambda edge: abs(edges[edge] - edges[-1] * 0.5))
    stops = [0, *[middle] * (len(drawn) - 1), len(edges) - 1]
    for chart, left, right in zip(drawn, stops, stops[1:], strict=False):
        chart.anchor = TwoCellAnchor(
            _from=AnchorMarker(left, 0, row - 1), to=AnchorMarker(right, 0, row)
        )
        sheet.add_chart(chart)
