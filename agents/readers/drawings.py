"""The charts, diagrams and text of DrawingML, which Word and PowerPoint share."""

from collections.abc import Iterator

from lxml.etree import _Element as Element

from factdesk.agents.readers.equations import equation_text
from factdesk.agents.readers.marks import Mark, MarkedText, Marks
from factdesk.agents.readers.number_formats import shown_number
from factdesk.agents.readers.packages import local_name
from factdesk.agents.readers.pieces import Piece
from factdesk.agents.readers.table_rows import headed_rows
from factdesk.agents.readers.wrapping import join_lines

# In EMU: 5 cm by 3 cm. A smaller picture is a logo, a seal or an icon.
_SMALLEST_PICTURE = (1_800_000, 1_080_000)


def is_large(width: int, height: int) -> bool:
    return width >= _SMALLEST_PICTURE[0] and height >= _SMALLEST_PICTURE[1]


def text_lines(body: Element | None, marks: Marks) -> list[str]:
    """One for each paragraph."""
    paragraphs = () if body is None else body.iter("{*}p")
    lines = (join_lines(marks.shown(_runs(each)).split("\n")) for each in paragraphs)
    return [line for line in lines if line.strip()]


def _runs(paragraph: Element) -> Iterator[MarkedText]:
    for run in paragraph:
        name = local_name(run)
        if name in ("r", "fld"):
            yield run.findtext("{*}t") or "", _mark_of(run.find("{*}rPr"))
        elif name == "br":
            yield "\n", Mark.NONE
        else:
            yield " ".join(map(equation_text, run.iter("{*}oMath"))), Mark.NONE


def _mark_of(settings: Element | None) -> Mark:
    if settings is None:
        return Mark.NONE
    mark = Mark.NONE if settings.get("strike", "noStrike") == "noStrike" else Mark.STRUCK
    if settings.find("{*}noFill") is not None and settings.find("{*}ln/{*}solidFill") is None:
        mark |= Mark.HIDDEN
    baseline = float(settings.get("baseline", "0").rstrip("%"))
    return mark | (Mark.RAISED if baseline > 0 else Mark.LOWERED if baseline else Mark.NONE)


def diagram_pieces(diagram: Element, marks: Marks) -> list[Piece]:
    """The words of a SmartArt diagram."""
    return [Piece(line, "list_item") for line in text_lines(diagram, marks)]


def chart_pieces(space: Element, marks: Marks) -> list[Piece]:
    """A row for each category, with the figures as the chart's labels give them."""
    title = _title(space.find("{*}chart"), marks)
    axes = {_value(axis, "axId"): axis for axis in space.iterfind("{*}chart/{*}plotArea/*")}
    pieces = []
    for plot in space.iterfind("{*}chart/{*}plotArea/*[{*}ser]"):
        own = [axes.get(axis.get("val", "")) for axis in plot.iterfind("{*}axId")]
        across, up = (*own, None, None)[:2]
        unit = _title(up, marks)
        # A scatter chart's series each have their own places along the axis.
        tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
        for series in plot.iterfind("{*}ser"):
            labels = _labels(_child(series, "cat", "xVal"))
            values = _points(_child(series, "val", "yVal"), _format_of(series, plot, up))
            name = " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v"))
            tables.setdefault(tuple(labels.items()), []).append((name, values))
        for places, columns in tables.items():
            rows = [
                ([dict(places).get(at, ""), *(values.get(at, "") for _, values in columns)], "")
                for at in sorted({at for _, values in columns for at in values})
            ]
            heads = [_title(across, marks), *(name for name, _ in columns)]
            pieces += headed_rows(heads, rows, title, unit)
    if not pieces:
        marks.left_out["charts_without_saved_data"] += 1
    for piece in pieces:
        piece.row = None
    return pieces or [Piece(title)]


def _child(parent: Element, *names: str) -> Element | None:
    return next((child for child in parent if local_name(child) in names), None)


def _value(parent: Element, name: str) -> str:
    found = parent.find(f"{{*}}{name}") if local_name(parent).endswith("Ax") else None
    return "" if found is None else found.get("val", "")


def _title(owner: Element | None, marks: Marks) -> str:
    title = None if owner is None else owner.find("{*}title/{*}tx")
    if title is None:
        return ""
    return " ".join([*text_lines(title, marks), *(each.text or "" for each in title.iter("{*}v"))])


def _format_of(series: Element, plot: Element, axis: Element | None) -> str | None:
    """That of the labels, unless they take the cells'. Of an axis only "%" is taken: it rounds."""
    for owner in (series, plot):
        own = owner.find("{*}dLbls/{*}numFmt")
        shows_shares = owner.find("{*}dLbls/{*}showPercent[@val='1']") is not None
        if own is not None and own.get("sourceLinked") != "1" and not shows_shares:
            return own.get("formatCode")
    own = None if axis is None else axis.find("{*}numFmt")
    is_shares = plot.find("{*}grouping[@val='percentStacked']") is not None
    is_bare = series.findtext(".//{*}val//{*}formatCode") in (None, "General")
    if own is not None and own.get("formatCode", "").endswith("0%") and is_bare and not is_shares:
        return "0.0%"
    return None


def _points(source: Element | None, number_format: str | None = None) -> dict[int, str]:
    if source is None:
        return {}
    is_numeric = _child(source, "numRef", "numLit") is not None
    points = {}
    for point in source.iter("{*}pt"):
        text = point.findtext("{*}v") or ""
        if is_numeric and text[-1:].isdigit():
            own = number_format or point.get("formatCode") or source.findtext(".//{*}formatCode")
            text = shown_number(float(text), own)
        points[int(point.get("idx", 0))] = text
    return points


def _labels(source: Element | None) -> dict[int, str]:
    """An outer level names a category once, for all that follow."""
    levels = [] if source is None else [_points(level) for level in source.iter("{*}lvl")]
    if not levels:
        return _points(source)
    return {
        at: " ".join(
            level[max(before)]
            for level in reversed(levels)
            if (before := [place for place in level if place <= at])
        )
        for at in levels[0]
    }
