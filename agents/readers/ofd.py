"""OFD (GB/T 33190), in which Chinese offices issue papers. Its pages are laid out as a PDF's."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import accumulate, pairwise

from lxml.etree import _Element as Element

from factdesk.agents.readers.left_out import on_pages
from factdesk.agents.readers.limits import check_characters, check_pages
from factdesk.agents.readers.marks import Marks
from factdesk.agents.readers.packages import Package, local_name, path_from
from factdesk.agents.readers.pdf.drawing import merged_rules
from factdesk.agents.readers.pdf.flow import pieces_of
from factdesk.agents.readers.pdf.geometry import Page, Rule, Run, rows_of, stretches
from factdesk.agents.readers.pdf.ruled import lift_tables
from factdesk.agents.readers.pieces import Extract
from factdesk.agents.readers.wrapping import WIDE
from factdesk.contracts.failures import failure

_POINTS = 72 / 25.4  # in a millimetre
_LINE_GAP = 1.5  # ems
_SEGMENT = re.compile(r"([MSLBQAC])([^A-Z]*)")
_REPEAT = re.compile(r"g\s+(\d+)\s+(\S+)|(\S+)")
Point = tuple[float, float]


def extract(data: bytes) -> Extract:
    marks, skipped = Marks(), []
    pages: list[Page] = []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        package = Package(archive)
        for root in package.xml("OFD.xml").iter("{*}DocRoot"):
            path = path_from("", root.text or "")
            document = package.xml(path)
            places = document.findall("{*}Pages/{*}Page")
            check_pages(len(pages) + len(places))
            for place in places:
                parts = _parts(package, path, document, place)
                pages.append(_page(len(pages) + 1, parts, document, marks))
                if not (pages[-1].runs or pages[-1].tables) and _is_drawn(parts[-1]):
                    skipped.append(on_pages([len(pages)], failure("file.part.only_pictures")))
            if document.find("{*}Attachments") is not None:
                skipped.append(failure("file.part.attached_files"))
    return Extract(pieces_of(pages), skipped=skipped + marks.skipped())


def _is_drawn(page: Element) -> bool:
    return next(page.iter("{*}ImageObject", "{*}PathObject"), None) is not None


def _parts(package: Package, path: str, document: Element, place: Element) -> list[Element]:
    """The page's templates, which hold the fixed words of a form, and then the page."""
    page = package.xml(path_from(path, place.get("BaseLoc", "")))
    used = {each.get("TemplateID") for each in page.iterfind("{*}Template")}
    templates = (each for each in document.iter("{*}TemplatePage") if each.get("ID") in used)
    return [*(package.xml(path_from(path, each.get("BaseLoc", ""))) for each in templates), page]


def _page(number: int, parts: list[Element], document: Element, marks: Marks) -> Page:
    box = parts[-1].findtext(".//{*}PhysicalBox") or document.findtext(".//{*}PhysicalBox")
    width, height = (_POINTS * size for size in _numbers(box or "0 0 210 297")[2:])
    page = Page(number, width, height, [])
    words: list[Run] = []
    for drawn in (each for part in parts for each in part.iter("{*}TextObject", "{*}PathObject")):
        is_unseen = drawn.get("Visible") == "false" or drawn.get("Alpha") == "0"
        if local_name(drawn) == "PathObject":
            _add_rules(page, [] if is_unseen else list(_segments(drawn)))
        elif is_unseen:
            marks.left_out["hidden_text"] += 1
        else:
            words += _words(drawn)
    page.across, page.down = merged_rules(page.across), merged_rules(page.down)
    kept = [word for word in words if not _is_struck(word, page.across)]
    marks.left_out["struck_out_text"] += len(kept) < len(words)
    page.runs = [line for row in rows_of(kept) for line in stretches(row, _LINE_GAP)]
    lift_tables(page)
    return page


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split()]


def _placed(drawn: Element, x: float, y: float) -> Point:
    left, top, *_ = _numbers(drawn.get("Boundary", "0 0"))
    a, b, c, d, e, f = _numbers(drawn.get("CTM", "1 0 0 1 0 0"))
    return _POINTS * (left + a * x + c * y + e), _POINTS * (top + b * x + d * y + f)


def _steps(deltas: str, count: int, usual: list[float]) -> list[float]:
    """From the first character to each. "g 3 4.2" is 4.2 three times."""
    steps: list[float] = []
    for times, repeated, single in _REPEAT.findall(deltas):
        steps += [float(single or repeated)] * min(int(times or 1), count - len(steps))
    return list(accumulate([*steps, *usual[len(steps) :]], initial=0.0))


def _words(drawn: Element) -> Iterator[Run]:
    """One for each character: the gaps between them decide what is a word."""
    size = float(drawn.get("Size", 3.5))
    _, slant, _, scale, *_ = _numbers(drawn.get("CTM", "1 0 0 1"))
    if abs(slant) > 0.1 * abs(scale):
        return  # a watermark
    points, is_bold = round(size * abs(scale) * _POINTS, 1), int(drawn.get("Weight", 400)) >= 700
    x = y = 0.0
    for code in drawn.iterfind("{*}TextCode"):
        text = code.text or ""
        check_characters(len(text))
        x, y = float(code.get("X", x)), float(code.get("Y", y))
        widths = [size if WIDE.match(each) else size / 2 for each in text]
        xs = _steps(code.get("DeltaX", ""), len(text), widths)
        ys = _steps(code.get("DeltaY", ""), len(text), [0.0] * len(text))
        for at, character in enumerate(text):
            left, base = _placed(drawn, x + xs[at], y + ys[at])
            step = xs[at + 1] - xs[at]
            width = step if 0 < step <= max(widths[at], size) else widths[at]
            right = _placed(drawn, x + xs[at] + width, y)[0]
            if character.strip():
                spaced = text[at - 1 : at].isspace()
                yield Run(character, left, right, base, points, is_bold, spaced)


def _segments(drawn: Element) -> Iterator[tuple[Point, Point]]:
    points: list[Point] = []
    for command, operands in _SEGMENT.findall(drawn.findtext("{*}AbbreviatedData") or ""):
        if command == "C":
            points += points[:1]
        else:
            point = _placed(drawn, *_numbers(operands)[-2:])
            points = [*points, point] if command == "L" else [point]
        yield from pairwise(points[-2:])


def _add_rules(page: Page, segments: list[tuple[Point, Point]]) -> None:
    for (x0, y0), (x1, y1) in segments:
        if abs(y0 - y1) < 1 < abs(x0 - x1) / 2:
            page.across.append(Rule(y0, min(x0, x1), max(x0, x1)))
        elif abs(x0 - x1) < 1 < abs(y0 - y1) / 2:
            page.down.append(Rule(x0, min(y0, y1), max(y0, y1)))


def _is_struck(word: Run, rules: list[Rule]) -> bool:
    return any(
        0.15 < (word.base - rule.at) / word.size < 0.55 and rule.start < word.middle < rule.end
        for rule in rules[:600]
    )
