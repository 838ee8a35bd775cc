"""Which figures a quote names, and where their captions are in its document."""

import re
from typing import Literal

from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.documents import Block, Document

FIGURE_SUFFIXES = (".pdf", ".docx")  # of the files that pictures are cut from
LONGEST_CAPTION = 600  # characters; a longer one is cut at a sentence's end

_LABEL = re.compile(
    r"(?:\b(?:Figure|FIGURE|Fig\.|FIG\.|Chart)|图表?)\s?(\d{1,3}(?:[.\-–]\d{1,3})?)(?![\d年])"
)
# "Figure 3: Sales" and 图3 销售额 are captions; "Figure 3 shows" and 图3显示 are not.
_AFTER_LABEL = re.compile(r"\s?[.:：．|—–-]|\s+[^a-z\s(]")
_NOTE = re.compile(r"\s*(?:Sources?|Notes?|(?:资料|数据)?来源|注释?|说明)\s?[:：]")


def labels_in(text: str) -> list[str]:
    """The numbers of the figures that it names."""
    return list(dict.fromkeys(found[1] for found in _LABEL.finditer(text)))


def caption_label(text: str) -> str:
    """The figure's number if the text opens as a caption does, and otherwise nothing."""
    found = _LABEL.match(text.lstrip())
    return found[1] if found and _AFTER_LABEL.match(found.string, found.end()) else ""


def is_note(text: str) -> bool:
    """As may stand between a picture and a caption."""
    return bool(_NOTE.match(text))


def captions_of(document: Document) -> list[tuple[str, Block]]:
    """Each with its figure's number. A list of figures is none of them."""
    blocks = (b for b in document.blocks if b.kind not in ("contents", "code", "table_row"))
    labelled = (
        (caption_label(document.text[b.start : min(b.end, b.start + 40)]), b) for b in blocks
    )
    return [(label, block) for label, block in labelled if label]


def caption_end(document: Document, caption: Block) -> int:
    ends = [end for _, end in sentence_spans(document.text, caption.start, caption.end)]
    fitting = [end for end in ends if end - caption.start <= LONGEST_CAPTION]
    return fitting[-1] if fitting else caption.start + LONGEST_CAPTION


def side_of_figure(before: int, after: int) -> Literal["before", "after"] | None:
    """Where a caption's picture is. The counts are of the pictures and captions that take turns
    before it and after it. A run that starts and ends with a caption lacks one of its pictures,
    and none is better than another's."""
    return "before" if before % 2 else "after" if after % 2 else None
