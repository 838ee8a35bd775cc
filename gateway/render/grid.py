"""What a grid shows of each cell's quote."""

from collections.abc import Mapping
from dataclasses import dataclass

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import ReportBlock, ReportSentence
from factdesk.gateway.render.quotations import set_out
from factdesk.gateway.render.text import unwrap


@dataclass(frozen=True)
class Cell:
    sentence: ReportSentence
    value: str
    is_excerpt: bool  # the value is a part of the quote, which its reference then gives whole
    aside: str  # what the heads and the note under the table leave unsaid


@dataclass(frozen=True)
class Grid:
    rows: list[list[Cell | None]]  # with the heads
    note: str


def grid_of(block: ReportBlock, sentences: Mapping[str, ReportSentence], say: Phrases) -> Grid:
    rows = [[sentences.get(id_) for id_ in row] for row in block.rows]
    cells = [cell for row in rows[1:] for cell in row[1:]]
    claims = [cell for cell in cells if cell and cell.kind == "claim"]
    settings = {claim.setting for claim in claims}
    shared = settings.pop() if len(settings) == 1 and len(claims) > 1 else ""

    def shown(sentence: ReportSentence) -> Cell:
        whole, answer = set_out(sentence), unwrap(sentence.answer)
        flagged = sentence.basis in ("disputed", "superseded", "chosen")
        basis = say(f"basis_{sentence.basis}") if flagged else ""
        aside = say.join("comma", ["" if shared else sentence.setting, basis])
        return Cell(sentence, answer or whole, answer not in ("", whole), aside)

    notes = [
        say("grid_setting", text=shared) if shared else "",
        say("grid_gaps") if len(claims) < len(cells) else "",
    ]
    return Grid([[shown(c) if c else None for c in row] for row in rows], say.join("space", notes))
