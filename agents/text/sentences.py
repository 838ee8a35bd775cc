"""Where sentences end, in Chinese and English."""

import re

_CLOSERS = "\"'”’」』）)\\]】》"
# A run of stops is tried from its first only, or a row of dots would take quadratic time.
_END = re.compile(
    rf"[。！？]+[{_CLOSERS}]*|(?<![.!?])[.!?]+[{_CLOSERS}]*(?=\s+[\"'“‘(\[]?[^\sa-z,;])|\n"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Nos|Inc|Ltd|Co|Corp|Bros|Gen|Col|Lt|Capt|Rev"
    r"|Sen|Gov|Fig|Eq|Vol|Art|Sec|Jan|Feb|Mar|Apr|Aug|Sep|Sept|Oct|Nov|Dec|vs|v|al|approx|ca?|b|d"
    r"|pp?|e\.g|i\.e|[ap]\.m)|^\s*\d{1,2})$"
)


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Each sentence of `text[start:end]` as offsets into `text`, without space around it."""
    end = len(text) if end is None else end
    spans = []
    for found in _END.finditer(text, start, end):
        before = text[max(start, found.start() - 8) : found.start()]
        if found.group() == "." and _ABBREVIATION.search(before):
            continue
        spans.append((start, found.end()))
        start = found.end()
    spans.append((start, end))
    trimmed = (_trim(text, *span) for span in spans)
    return [(first, last) for first, last in trimmed if first < last]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
