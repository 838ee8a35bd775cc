"""When a paper appeared, from the imprint that journals and archives set on its first page."""

import re
from collections.abc import Sequence

from factdesk.agents.text.dates import RECENT_YEAR

_YEAR = rf"({RECENT_YEAR})(?!\d)"
_ABSTRACT = re.compile(r"\W{0,2}(?:a ?b ?s ?t ?r ?a ?c ?t\b|(?:内容)?[摘提] ?要)", re.IGNORECASE)
# In order of trust: a paper is often received the year before it appears.
_IMPRINTS = [
    re.compile(pattern)
    for pattern in (
        rf"^(?:Published|Available online|To appear|Appeared)\b.{{0,80}}?{_YEAR}",
        rf"^(?:In )?Proceedings of .{{0,100}}?{_YEAR}",
        rf"^文章编号.{{0,15}}[(（]{_YEAR}",
        rf"^.{{0,80}}(?:\bVol(?:\.|ume) ?\d+|第 ?\d+ ?卷).{{0,40}}?\b{_YEAR}",
        rf"^[A-Z][^\d]{{3,80}}\d+ \({_YEAR}\) \d+(?:[–-]\d+)?$",
        rf"(?:©|\bCopyright) ?{_YEAR}",
        rf"^arXiv:\d{{4}}\.\d{{4,5}}\S* \[[\w.-]+\] \d\d? \w+ {_YEAR}",
        rf"(?:\bAccepted|\baccepted|录用日期)\W.{{0,20}}?{_YEAR}",
        rf"(?:^Received|^Preprint|收稿日期)\W.{{0,20}}?{_YEAR}",
    )
]


def paper_year(lines: Sequence[str]) -> str:
    """Nothing unless the lines, those of a first page, are a paper's."""
    return imprint_year(lines) if any(_ABSTRACT.match(line) for line in lines) else ""


def imprint_year(lines: Sequence[str]) -> str:
    short = [line for line in lines if len(line) < 250]
    found = (imprint.search(line) for imprint in _IMPRINTS for line in short)
    return next((year[1] for year in found if year), "")
