"""Running headers, running footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from factdesk.agents.readers import markers
from factdesk.agents.readers.pdf.geometry import Page, Run, Statement, joined, rows_of
from factdesk.agents.readers.table_units import unit_in

_MARGIN = 0.14  # of the height
_PAGE_NUMBER = re.compile(
    r"[-—–－·\[(]? ?(?:\d{1,5}|[ivx]{1,5}) ?[-—–－·\])]?"
    r"|(?:page )?\d{1,4} ?(?:of|/) ?\d{1,4}|page \d{1,4}"
    r"|第 ?\d{1,4} ?页(?:[ ，,/]*共 ?\d{1,4} ?页)?",
    re.IGNORECASE,
)
Key = tuple[str, int | None]


def drop_margins(pages: list[Page], body_size: float) -> None:
    edges = [(page, list(_edges(page))) for page in pages]
    seen: defaultdict[Key, list[tuple[int, float]]] = defaultdict(list)
    for page, sides in edges:
        for run in (run for side in sides for row in side for run in row):
            for key in _keys(run, page):
                seen[key].append((page.number, run.base))

    def is_running(run: Run, page: Page) -> bool:
        if run.size > 1.2 * body_size and page is pages[0]:
            return False  # the title, which later pages repeat
        return any(
            len({number for number, base in seen[key][:60] if abs(base - run.base) < 6})
            >= (2 if len(pages) <= 5 else 3)
            for key in _keys(run, page)
        )

    def is_rare(run: Run) -> bool:
        return len(seen[run.text[:200], None]) < 0.6 * len(pages) or run.bold

    kept = []
    for page, sides in edges:
        dropped: set[Run] = set()
        titles = _table_titles(page)
        for side in sides:
            for at, row in enumerate(side):
                words = [run for run in row if not _PAGE_NUMBER.fullmatch(run.text)]
                is_number = _PAGE_NUMBER.fullmatch(joined(row).text)
                running = sum(
                    len(run.text)
                    for run in words
                    if is_running(run, page) and not (run in titles and is_rare(run))
                )
                is_set_off = at > 0 or _is_set_off(side, page)
                if not is_number and (
                    running <= sum(len(run.text) for run in words) / 2 or not is_set_off
                ):
                    break
                dropped.update(row)
        kept.append([run for run in page.runs if run not in dropped])
    if any(kept) or any(page.tables for page in pages):  # else it is copies of one short page
        for page, runs in zip(pages, kept, strict=True):
            page.runs = runs


def _edges(page: Page) -> Iterator[list[list[Run]]]:
    """The outermost lines at the top and at the bottom, each from the outside in."""
    yield rows_of(run for run in page.runs if run.base < _MARGIN * page.height)[:3]
    yield rows_of(run for run in page.runs if run.base > (1 - _MARGIN) * page.height)[::-1][:3]


def _table_titles(page: Page) -> set[Run]:
    """The lines close above a statement. Those of one kind repeat from page to page."""
    titles = set()
    for table in page.tables:
        if isinstance(table, Statement) and any(table.heads):
            top, reach = table.top, 3.0
            for row in reversed(rows_of(run for run in page.runs if run.base < table.top)):
                if top - row[0].base > reach * row[0].size:
                    break
                titles.update(row)
                top, reach = row[0].top, 3.0 if unit_in(row[0].text) else 1.5
    return titles


def _is_set_off(side: list[list[Run]], page: Page) -> bool:
    """The heads of a long table repeat on every page too, but with its rows close under them."""
    row = side[0]
    return len(row) < 3 or not any(
        0.6 * run.size < run.base - row[0].base < 2 * run.size and run.left > row[1].left
        for run in page.runs
    )


def _keys(run: Run, page: Page) -> Iterator[Key]:
    """The text itself, and the text with each number in turn taken as the page's."""
    text = run.text[:200]
    yield text, None
    if not markers.ends_sentence(text) and not markers.opens_block(text):
        if len(text) > 60:  # a printer's line, whose end varies
            yield text[:40], None
        for number in re.finditer(r"\d{1,6}", text):
            rest = text[: number.start()] + text[number.end() :]
            yield rest.strip(), int(number[0]) - page.number
