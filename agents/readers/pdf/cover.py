"""A filing opens on its regulator's form, where the largest type is neither title nor author."""

import re
from itertools import pairwise, takewhile

from factdesk.agents.readers.dates import leading_date
from factdesk.agents.readers.pieces import Piece
from factdesk.contracts.documents import About

_FORM = re.compile(r"\bFORM (\d{1,2}-[A-Z]{1,2}(?:/A)?|[A-Z]-\d{1,2})\b")
_FILER_BELOW = re.compile(r"(.*?) ?\(Exact name of", re.IGNORECASE)
_FILER_ABOVE = re.compile(r"file (?:number|no\.):? [\d-]+$", re.IGNORECASE)
_PERIOD = re.compile(r"For the ((?:fiscal|quarterly) \w+ ended:? (\w+ \d{1,2}, \d{4}))", re.I)
_REPORTED = re.compile(r"Date of report.{0,40}?((\w+ \d{1,2}, \d{4}))", re.IGNORECASE)


def take_cover(pieces: list[Piece]) -> About:
    """What the form says. Its lines stop being headings, which would stand over the whole text."""
    cover = list(takewhile(lambda piece: piece.page == 1, pieces))
    text = " ".join(piece.text for piece in cover)
    form = _FORM.search(text[:400])
    filer = _filer([piece.text for piece in cover]) if form else ""
    if not form or not filer:
        return About()
    for piece in cover:
        piece.kind = "paragraph" if piece.kind == "heading" else piece.kind
    period = _PERIOD.search(text) or _REPORTED.search(text)
    title = f"{filer} Form {form[1]}" + (f", {period[1]}" if period else "")
    return About(title=title, issuer=filer, date=leading_date(period[2])[0] if period else "")


def _filer(lines: list[str]) -> str:
    for above, line in pairwise(lines):
        if found := _FILER_BELOW.match(line):
            return found[1] or above
    return next((line for above, line in pairwise(lines) if _FILER_ABOVE.search(above)), "")
