"""Claims that bring their own evidence, one JSON object a line."""

import json
import re
from collections.abc import AsyncIterator, Sequence
from datetime import date

import msgspec

from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.second_reader import SecondReader
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.models.client import Models
from factdesk.contracts.documents import Block, Document
from factdesk.contracts.errors import BadInput
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.values import Value, text_digest

ROWS_AT_ONCE = 32

_UNWRITABLE = re.compile("[\ud800-\udfff\0]")


class ClaimRow(Value, frozen=True):
    id: str | int
    claim: str
    evidence: tuple[str, ...] | str

    def statement(self) -> Statement:
        texts = (self.evidence,) if isinstance(self.evidence, str) else self.evidence
        sources = tuple(as_source(text) for text in dict.fromkeys(texts) if text.strip())
        return Statement(self.claim, sources, language_of(self.claim))


def as_source(text: str) -> Source:
    """Plain text, in which each line is a paragraph."""
    digest = text_digest(text)
    blocks = tuple(Block(*line.span()) for line in re.finditer(r"\S[^\r\n]*", text))
    return Source(SourceCard(digest[:16], "evidence", digest, ""), Document(text, blocks))


def read_rows(text: str) -> list[ClaimRow]:
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            # Through json, which takes lone surrogates, so that one bad character loses no row.
            written = _UNWRITABLE.sub("\ufffd", json.dumps(json.loads(line), ensure_ascii=False))
            rows.append(msgspec.json.decode(written, type=ClaimRow))
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise BadInput(
                f'line {number} is not {{"id", "claim", "evidence": [text]}}: {error}'
            ) from None
    return rows


async def check_rows(
    rows: Sequence[ClaimRow], models: Models, second: SecondReader | None, today: date
) -> AsyncIterator[tuple[ClaimRow, Ruling]]:
    # A second reader that is caught out in the last rows must not have cleared the first.
    size = max(len(rows), 1) if second else ROWS_AT_ONCE
    for at in range(0, len(rows), size):
        batch = rows[at : at + size]
        rulings = await Checker(models, second).check([row.statement() for row in batch], today)
        for pair in zip(batch, rulings, strict=True):
            yield pair
