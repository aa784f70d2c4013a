"""What sort of history a pacing workbook is laid out for."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...history.checked import History, edition_name
from ...history.outlook.current import first_rows
from .lines import LINES

# Editions that follow one another faster than this are periods, such as months or quarters.
LONGEST_PERIOD = 100
MOST_CURVES, LONGEST_NAME = 3, 36


class Kind(NamedTuple):
    picked_up: bool
    backtested: bool
    with_auto: bool
    # A planner's products and periods, rather than an organiser's shows and events.
    periods: bool
    # The usual days between one edition of a series and the next.
    gap: float
    # The days between the fan chart's labels.
    days_labelled: int
    counted: bool
    published: bool
    # Decimal places, and how many earlier editions the pace chart has.
    places: int
    curves: int
    lines: int
    name_widths: tuple[float, float]
    name_width: float
    # The characters in the largest figure, and whether editions have names that are not numbers.
    figure_width: int
    named_editions: bool

    @property
    def quantity(self) -> str:
        return f"#,##0.{'0' * self.places}".rstrip(".")

    @classmethod
    def of(cls, history: History, with_auto: bool, quoted: bool) -> "Kind":
        """`quoted` says that one ± % was published on everything."""
        rows, first = history.entries.rows, first_rows(history)
        show, edition = (
            float(np.clip(max(map(len, set(rows[key]))) + 2, 14, 38))
            for key in ("series", "edition")
        )
        gap, places = _usual_gap(history, first), _places(history)
        figures = np.abs([history.forecast, history.actual, history.to_date])
        largest = 2 * np.nan_to_num(figures).max()
        return cls(
            picked_up=history.picked_up,
            backtested=history.backtested,
            with_auto=with_auto,
            # Years count too, where several are forecast at once.
            periods=history.backtested or gap < max(LONGEST_PERIOD, history.days.max() / 2),
            gap=gap,
            days_labelled=7 * max(1, round(history.days.max() / 35)),
            counted=not np.isnan(history.to_date).all(),
            published=quoted or not np.isnan(history.published.lower).all(),
            places=places,
            curves=min(MOST_CURVES, int(np.bincount(history.series[first]).max()) - 1),
            lines=lines_for(history),
            name_widths=(show, edition),
            name_width=_name_width(history, first),
            figure_width=len(f"{largest:,.{places}f}"),
            named_editions=not all(name.isdigit() for name in set(rows["edition"])),
        )


def lines_for(history: History) -> int:
    """On the Board. One is spare, for an edition that is typed in before the next refresh."""
    listed, is_open = history.excluded_at < 0, np.isnan(history.actual)
    opened, closed = (
        len(np.unique(history.edition[listed & kind])) for kind in (is_open, ~is_open)
    )
    return min(opened + 1 if opened else max(closed, 2), LINES)


def _name_width(history: History, first: np.ndarray) -> float:
    """For the Board, which shrinks the few names that are longer."""
    names = history.entries.rows[["series", "edition"]].iloc[first[-500:]].itertuples(index=False)
    lengths = [len(edition_name(*name)) for name in names]
    return float(np.clip(np.quantile(lengths, 0.9), 20, LONGEST_NAME))


def _usual_gap(history: History, first: np.ndarray) -> float:
    closes = pd.Series(history.closes[first]).sort_values()
    gaps = closes.groupby(history.series[first][closes.index]).diff().dropna()
    return float(gaps.median()) if len(gaps) else 365.0


def _places(history: History) -> int:
    """None where what is measured is whole, and otherwise enough for three figures."""
    measured = np.concatenate([history.actual, history.to_date])
    measured = measured[~np.isnan(measured)]
    sizes = np.abs(measured if len(measured) else history.forecast[~np.isnan(history.forecast)])
    if not (sizes % 1).any():
        return 0
    return int(np.clip(2 - np.floor(np.log10(np.median(sizes[sizes > 0]))), 0, 8))
