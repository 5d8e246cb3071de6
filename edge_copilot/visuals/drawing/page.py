"""The sheet that a visual is drawn on: title, reading, legend, body and footnotes, from the top down, in inches."""

from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, ScaledTranslation

from edge_copilot.query.result import Result
from edge_copilot.visuals.drawing.style import INK, MUTED, RULE, WASH
from edge_copilot.visuals.drawing.text import clip, width, wrap

MARGIN = 0.4


def leading(size: float) -> float:
    return size * 1.45 / 72


class Page:
    def __init__(self, result: Result, narrow: bool = False) -> None:
        self.figure = Figure(dpi=150)
        FigureCanvasAgg(self.figure)
        # The room between the margins, and how far down the page has been filled.
        self.room = 5.6 if narrow else 8.2
        self.y = MARGIN - 0.05
        self._notes: list[str] = []
        self._axes: list[tuple[Axes, float, float, float, float]] = []
        # Anchored to the top, so that the height can be settled last.
        self._inches = (
            Affine2D().scale(1, -1).translate(MARGIN, 0)
            + self.figure.dpi_scale_trans
            + ScaledTranslation(0, 1, self.figure.transFigure)  # type: ignore[arg-type]
        )
        title = result.title or result.noun.capitalize()
        self.paragraph(title, 14, max_lines=2, bold=True)
        if result.reading.rstrip(".").casefold() != title.casefold():
            self.y += 0.02
            self.paragraph(result.reading, 9, max_lines=3, color=MUTED)
        self.y += 0.22
        self._as_of = f"As of {result.today}." if result.today else None

    def text(self, x: float, y: float, text: str, size: float, bold: bool = False, **style: Any) -> None:
        """One line, whose box starts at `y`."""
        weight = "bold" if bold else "normal"
        self.figure.text(x, y + size * 1.05 / 72, text, size=size, weight=weight, transform=self._inches, **style)

    def paragraph(self, text: str, size: float, max_lines: int, bold: bool = False, color: str = INK) -> None:
        for line in wrap(text, self.room, size, max_lines, bold):
            self.text(0, self.y, line, size, bold, color=color)
            self.y += leading(size)

    def rule(self, color: str = RULE) -> None:
        self.figure.add_artist(Line2D([0, self.room], [self.y] * 2, color=color, lw=0.7, transform=self._inches))

    def message(self, text: str) -> None:
        self.figure.add_artist(Rectangle((0, self.y), self.room, 1.1, color=WASH, lw=0, transform=self._inches))
        self.text(self.room / 2, self.y + 0.43, wrap(text, self.room, 11, 1)[0], 11, color=MUTED, ha="center")
        self.y += 1.1

    def legend(self, title: str, entries: list[tuple[str, str, str]]) -> None:
        """Rows of (label, colour, marker), above the plot, where they cover nothing."""
        title = clip(title, 2, 9)
        self.text(0, self.y, title, 9, color=MUTED)
        x = start = width(title, 9) + 0.22
        for label, color, marker in entries:
            label = clip(label, 2.6, 9)
            if x + 0.18 + width(label, 9) > self.room:
                x, self.y = start, self.y + 0.22
            key = Line2D([x + 0.05], [self.y + 0.088], color=color, marker=marker, ms=7, mew=0, transform=self._inches)
            self.figure.add_artist(key)
            self.text(x + 0.17, self.y, label, 9)
            x += width(label, 9) + 0.42
        self.y += 0.36

    def axes(self, height: float, left: float, right: float = 0.0, below: float = 0.3) -> Axes:
        """A plot, with room at its sides and under it for labels."""
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.append((axes, left, self.y, self.room - left - right, height))
        self.y += height + below
        return axes

    def caption(self, text: str) -> None:
        """What the numbers are, written level above the plot."""
        self.paragraph(text, 9, max_lines=1, color=MUTED)
        self.y += 0.12

    def note(self, *texts: str | None) -> None:
        self._notes += [text for text in texts if text]

    def finish(self, format: str) -> bytes:
        self.note(self._as_of)
        if self._notes:
            self.y += 0.18
            self.paragraph(" ".join(self._notes), 8, max_lines=6, color=MUTED)
        wide, high = self.room + 2 * MARGIN, self.y + MARGIN - 0.1
        self.figure.set_size_inches(wide, high)
        for axes, left, top, across, down in self._axes:
            axes.set_position(((MARGIN + left) / wide, 1 - (top + down) / high, across / wide, down / high))
        image = BytesIO()
        # With no date in it, the same result always gives the same file.
        self.figure.savefig(image, format=format, metadata={"Date": None} if format == "svg" else None)
        return image.getvalue()
