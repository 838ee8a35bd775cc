"""The report as CommonMark with GitHub's tables. It reads as well unrendered."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, zip_longest

from factdesk.contracts.report import Report
from factdesk.gateway.exports import manuscript as ms
from factdesk.gateway.render.charts import bars
from factdesk.gateway.render.references import Note, full_text, link_of, note_text, quote_text
from factdesk.gateway.render.text import unwrap

# Only what could be read as markup, so that file_name.md and R&D stay as they are.
_INLINE = re.compile(
    r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?]|\S{0,64}@|$)|&(?=#?\w{1,32};)|\$(?!\d)"
)
_LINE_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>+=:-]))")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STRESS = {"asked": "**", "new": "**", "old": "~~"}
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?")
_HARD_BREAK = "  \n"


def markdown_of(report: Report) -> str:
    return _Writer(ms.Manuscript(report)).write()


def escape(text: str) -> str:
    """`<` becomes an entity, since not every Markdown dialect honours a backslash before it."""
    return _INLINE.sub(lambda m: "&lt;" if m[0] == "<" else "\\" + m[0], _CONTROL.sub("", text))


class _Writer:
    def __init__(self, manuscript: ms.Manuscript) -> None:
        self.manuscript = manuscript
        self.say = manuscript.say
        self.numbers: dict[Note, int] = {}

    def write(self) -> str:
        m = self.manuscript
        blocks = [_heading(0, unwrap(m.report.title))]
        for is_meta, elements in groupby(chain(m.opening(), m.body(), m.closing()), _is_meta):
            texts = [self.element(element) for element in elements]
            blocks += [_HARD_BREAK.join(texts)] if is_meta else texts
        return "\n\n".join(blocks) + "\n"

    def element(self, element: ms.Element) -> str:
        match element:
            case ms.Heading(level, text):
                return _heading(level, text)
            case ms.Paragraph(line):
                return _block("", self.inline(line))
            case ms.Items(lines, first_number):
                return _list(map(self.inline, lines), first_number)
            case ms.Notice(line, items):
                text = "\n\n".join(filter(None, [self.inline(line), _list(map(escape, items))]))
                return "\n".join(f"> {row}".rstrip() for row in text.split("\n"))
            case ms.Table(rows):
                cells = [[self.inline(c).replace("\n", "<br>") for c in row] for row in rows]
                cells.insert(1, ["---"] * len(rows[0]))
                return "\n".join(f"| {' | '.join(row)} |" for row in cells)
            case ms.Chart(caption, points):
                return f"{_block('', escape(caption))}\n\n{self.element(ms.Code(bars(points)))}"
            case ms.Sides(rows):
                return _list(self.side(*row) for row in rows)
            case ms.Code(text):
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
                return f"{fence}\n{_CONTROL.sub('', text).rstrip()}\n{fence}"
            case ms.References():
                return _list(self.references(), 1)

    def side(self, label: str, line: ms.Line, speakers: str) -> str:
        lead = ms.Text(self.say("comma") + speakers + self.say("colon"))
        return self.inline((ms.Text(label, "strong"), lead, *line))

    def inline(self, line: ms.Line) -> str:
        text = ""
        for part, following in zip_longest(line, line[1:]):
            if isinstance(part, ms.Mark):
                numbers = {self.numbers.setdefault(n, len(self.numbers) + 1) for n in part.notes}
                text += f"[{', '.join(map(str, sorted(numbers)))}]"
            elif part.style == "code":
                text += f"`{part.text}`"
            elif part.style == "strong":
                text += f"**{escape(part.text)}**"
            elif part.style in _STRESS:
                after = following.text if isinstance(following, ms.Text) else ""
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

    def references(self) -> Iterator[str]:
        seen = set()
        for note in self.numbers:
            if note.source.id in seen:
                text = note_text(note, self.say)
            else:
                text = full_text(note.source, note.place, self.say)
            seen.add(note.source.id)
            link = link_of(note.source)
            yield escape(text + quote_text(note, self.say)) + (f" <{link}>" if link else "")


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


def _is_meta(element: ms.Element) -> bool:
    return isinstance(element, ms.Paragraph) and element.role == "meta"


def _heading(level: int, text: str) -> str:
    return f"{'#' * (level + 1)} " + re.sub("#$", r"\\#", escape(text))


def _list(texts: Iterable[str], first_number: int | None = None) -> str:
    return "\n".join(
        _block("- " if first_number is None else f"{first_number + index}. ", text)
        for index, text in enumerate(texts)
    )


def _block(marker: str, text: str) -> str:
    """No line may open a heading, a list, a quotation or a table of its own."""
    lines = filter(None, map(str.strip, text.split("\n")))
    escaped = (_LINE_START.sub(lambda m: m[0] + "\\", line) for line in lines)
    return marker + (_HARD_BREAK + " " * len(marker)).join(escaped)
