"""Charts in the templates' look."""

from typing import Any

from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText
from openpyxl.drawing.colors import ColorChoice, SchemeColor
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
)
from openpyxl.worksheet.worksheet import Worksheet

from ..xlsx.addresses import Area

# openpyxl can make only a theme colour translucent.
_TINT: Any = SchemeColor(val="accent5", alpha=30_000)
SEE_THROUGH = ColorChoice(schemeClr=_TINT)


def cells(sheet: Worksheet, ref: str) -> Reference:
    return Reference(sheet, *Area.of(sheet.title, ref)[1:])


def _lettering(size: int, bold: bool = False) -> ParagraphProperties:
    return ParagraphProperties(
        defRPr=CharacterProperties(sz=size * 100, b=bold, solidFill="404040")
    )


def _name(owner: Any, words: str, size: int, bold: bool = False) -> None:
    owner.title = words
    owner.title.tx.rich.p[0].pPr = _lettering(size, bold)
    owner.title.overlay = False


def dress(
    chart: Any,
    title: str,
    x: tuple[str, str],
    y: tuple[str, str],
    width: float = 24,
    height: float = 8.5,
) -> Any:
    """`x` and `y` give each axis its title, if any, and number format."""
    _name(chart, title, 11, bold=True)
    chart.width, chart.height, chart.roundedCorners = width, height, False
    chart.legend.position, chart.legend.overlay = "b", False
    chart.graphical_properties = GraphicalProperties(ln=LineProperties(noFill=True))
    for axis, (words, shown) in ((chart.x_axis, x), (chart.y_axis, y)):
        if words:
            _name(axis, words, 9)
        # openpyxl leaves `delete` out, which newer Excel takes to mean that the axis is hidden.
        axis.delete, axis.number_format, axis.tickLblPos = False, shown, "low"
        axis.numFmt.sourceLinked = False
        axis.txPr = RichText(
            p=[Paragraph(pPr=_lettering(9), r=[], endParaRPr=CharacterProperties())],
        )
    chart.x_axis.majorGridlines, chart.x_axis.axPos = None, "b"
    chart.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E3E6EA"))
    return chart


def scatter() -> ScatterChart:
    return ScatterChart(scatterStyle="lineMarker", varyColors=False)


def add_line(
    chart: Any, name: str, y: Reference, x: Reference | None, colour: str, dashed: bool = False
) -> Any:
    series = Series(y, x, title=name)
    series.smooth, series.marker.symbol = False, "none"
    series.graphicalProperties.line = LineProperties(
        solidFill=colour, w=15_000 if dashed else 24_000, prstDash="dash" if dashed else "solid"
    )
    chart.series.append(series)
    return series


def add_block(chart: Any, name: str, y: Reference, colour: Any) -> None:
    """A bar or area series; without a colour, an unseen one for others to stand on."""
    series = Series(y, title=name)
    series.graphicalProperties = GraphicalProperties(
        solidFill=colour, noFill=colour is None, ln=LineProperties(noFill=True)
    )
    series.invertIfNegative = False
    chart.series.append(series)
