"""The report as CommonMark with GitHub's tables. It reads as well unrendered."""

import base64
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import count, groupby, zip_longest

from factdesk.contracts.report import Report
from factdesk.gateway.render import elements as el
from factdesk.gateway.render.charts import bars
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.render.figures import SourceFigure
from factdesk.gateway.render.layout import Layout
from factdesk.gateway.render.references import (
    Note,
    full_text,
    link_of,
    namesakes,
    note_text,
    quote_text,
)
from factdesk.gateway.render.text import unwrap

# Only what could be read as markup, so that file_name.md and R&D stay as they are.
_INLINE = re.compile(
    r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?]|\S{0,64}@|$)|&(?=#?\w{1,32};)|\$(?!\d)"
)
_LINE_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>+=:-]))")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STRESS = {"asked": "**", "heading": "**", "new": "**", "old": "~~"}
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?")
_HARD_BREAK = "  \n"


def write(dossier: Dossier) -> bytes:
    return _Writer(dossier.layout).write().encode()


def markdown_of(report: Report) -> str:
    """Without its figures, for a terminal or an agent."""
    return _Writer(Layout(report)).write()


def escape(text: str) -> str:
    """`<` becomes an entity, since not every Markdown dialect honours a backslash before it."""
    return _INLINE.sub(lambda m: "&lt;" if m[0] == "<" else "\\" + m[0], _CONTROL.sub("", text))


def _counted(parts: Iterable[el.Part]) -> Iterator[el.Part]:
    """一、 and （一）, which Word supplies by itself."""
    above = count(1)
    for part in parts:
        below = count(1)
        elements = [
            el.Heading(f"（{_numeral(next(below))}）{e.text}") if isinstance(e, el.Heading) else e
            for e in part.elements
        ]
        title = part.title and f"{_numeral(next(above))}、{part.title}"
        yield el.Part(part.id, title, tuple(elements))


def _numeral(number: int) -> str:
    tens, ones = (("", *"一二三四五六七八九")[digit] for digit in divmod(number % 100, 10))
    return f"{tens}十{ones}".removeprefix("一") if tens else ones


class _Writer:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.say = layout, layout.say
        self.numbers: dict[Note, int] = {}
        self.remarks: dict[Note, str] = {}  # where all the marks that lead to it agree
        self.pictures: list[str] = []

    def write(self) -> str:
        layout = self.layout
        blocks = [_heading(1, layout.title), *map(self.element, layout.opening)]
        is_counted = layout.is_official and layout.report.language == "zh"
        sections = _counted(layout.sections) if is_counted else layout.sections
        for part in (*sections, *layout.closing.values()):
            blocks += [_heading(2, part.title)] if part.title else []
            blocks += map(self.element, part.elements)
        return "\n\n".join([*blocks, *self.pictures, self.element(layout.digest)]) + "\n"

    def element(self, element: el.Element) -> str:
        match element:
            case el.Heading(text):
                return _heading(3, text)
            case el.Paragraph(line):
                return _block("", self.inline(line))
            case el.Details(lines):
                return _block("", "\n".join(map(self.inline, lines)))
            case el.Notice(line, items):
                text = "\n\n".join(filter(None, [self.inline(line), _list(map(escape, items))]))
                return "\n".join(f"> {row}".rstrip() for row in text.split("\n"))
            case el.Placeholder(text):
                return self.inline((el.Text(self.say("flag", text=text), "flag"),))
            case el.Items(lines, first_number):
                return _list(map(self.inline, lines), first_number)
            case el.Table(rows):
                cells = [[self.inline(c).replace("\n", "<br>") for c in row] for row in rows]
                cells.insert(1, ["---"] * len(rows[0]))
                return "\n".join(f"| {' | '.join(row)} |" for row in cells)
            case el.Chart(caption, points):
                return f"{_block('', escape(caption))}\n\n{self.element(el.Code(bars(points)))}"
            case el.Figure(picture, caption):
                return f"{self.picture(picture)}\n\n{_block('', self.inline(caption))}"
            case el.Code(text, source):
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
                code = f"{fence}\n{_CONTROL.sub('', text).rstrip()}\n{fence}"
                return f"{code}\n\n{_block('', self.inline(source))}" if source else code
            case el.Sides(sides):
                return _list(map(self.side, sides))
            case el.References(sources):
                return _list(self.references(namesakes(sources, self.say)), 1)

    def picture(self, figure: SourceFigure) -> str:
        """Its data goes to the end of the file, out of the way of the text."""
        name, data = f"figure-{len(self.pictures) + 1}", base64.b64encode(figure.data).decode()
        self.pictures.append(f"[{name}]: data:{figure.media_type};base64,{data}")
        return f"![{escape(unwrap(figure.caption.quote))}][{name}]"

    def side(self, side: el.Side) -> str:
        lead = el.Text(self.say("comma") + side.speakers + self.say("colon"))
        return self.inline((el.Text(side.label, "strong"), lead, side.statement))

    def inline(self, line: el.Line) -> str:
        text, runs = "", list(el.runs_of(line))
        for part, following in zip_longest(runs, runs[1:]):
            if isinstance(part, el.Mark):
                text += f"[{_numbers(self.cite(part))}]"
            elif part.style == "code":
                text += _code(part.text)
            elif part.style == "strong":
                text += f"**{escape(part.text)}**"
            elif part.style in _STRESS:
                after = following.text if isinstance(following, el.Text) else ""
                text += _stressed(part.text, _STRESS[part.style], text[-1:], after[:1])
            elif part.style == "flag":
                # Asterisks that touch a bracket are bold only with a space on their other side.
                text = f"{text.rstrip()} **{escape(part.text)}** ".lstrip()
            else:
                piece = escape(part.text)
                if text.endswith("]") and piece.startswith(("(", ":")):  # would make a link
                    piece = "\\" + piece
                text += piece.lstrip(" ") if text.endswith(" ") else piece
        return text.strip()

    def cite(self, mark: el.Mark) -> set[int]:
        for note in mark.notes:
            agreed = self.remarks.get(note, mark.remark) == mark.remark
            self.remarks[note] = mark.remark if agreed else ""
        return {self.numbers.setdefault(note, len(self.numbers) + 1) for note in mark.notes}

    def references(self, need_file: Collection[str]) -> Iterator[str]:
        say, seen = self.say, set()
        for note, remark in self.remarks.items():
            if note.source.id in seen:
                text = note_text(note, say, with_file=note.source.id in need_file)
            else:
                text = full_text(note.source, note.place, say)
            seen.add(note.source.id)
            text, link = text + quote_text(note, say), link_of(note.source)
            text = say.join("space", [text, remark])
            yield escape(text) + (f" <{link}>" if link else "")


def _numbers(numbers: Iterable[int]) -> str:
    """Three or more in a row are a range."""
    runs = groupby(enumerate(sorted(numbers)), key=lambda each: each[1] - each[0])
    lists = ([str(number) for _, number in run] for _, run in runs)
    return ", ".join(f"{r[0]}–{r[-1]}" if len(r) > 2 else ", ".join(r) for r in lists)


def _stressed(text: str, mark: str, before: str, after: str) -> str:
    """A mark between punctuation inside and a letter outside does not count, so it moves in."""
    lines = []
    for line in text.split("\n"):
        if not (core := _CORE.search(line)):
            lines.append(escape(line))
            continue
        start = core.start() if before.isalnum() else len(line) - len(line.lstrip())
        end = core.end() if after.isalnum() else len(line.rstrip())
        head, body, tail = map(escape, (line[:start], line[start:end], line[end:]))
        lines.append(f"{head}{mark}{body}{mark}{tail}")
    return "\n".join(lines)


def _code(text: str) -> str:
    """A bar would end a table's cell, even between backticks."""
    return escape(text) if "|" in text else f"`{_CONTROL.sub('', text)}`"


def _heading(level: int, text: str) -> str:
    return f"{'#' * level} " + re.sub("#$", r"\\#", escape(text))


def _list(texts: Iterable[str], first_number: int | None = None) -> str:
    return "\n".join(
        _block("- " if first_number is None else f"{first_number + index}. ", text)
        for index, text in enumerate(texts)
    )


def _block(marker: str, text: str) -> str:
    """No line may open a heading, a list, a quotation or a table of its own."""
    indent, paragraphs = " " * len(marker), []
    for paragraph in filter(str.strip, text.split("\n\n")):
        lines = filter(None, map(str.strip, paragraph.split("\n")))
        escaped = (_LINE_START.sub(lambda m: m[0] + "\\", line) for line in lines)
        paragraphs.append((_HARD_BREAK + indent).join(escaped))
    return marker + f"\n\n{indent}".join(paragraphs)
