"""The pictures that a report's quotes name, cut from the files that their sources were read from.

A figure goes with its quote. Whoever may read the report sees it, and a purge, which empties the
quote and erases the file, takes it away.
"""

import asyncio
import io
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from factdesk.agents.readers.figures import FIGURE_SUFFIXES, caption_end, captions_of, labels_in
from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.agents.readers.page_request import PageRequest
from factdesk.contracts.documents import Document
from factdesk.contracts.errors import NotFound, Unreadable
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import ReportCitation
from factdesk.contracts.values import short_id
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.render.figures import SourceFigure
from factdesk.gateway.render.text import place_of
from factdesk.store import originals, sources
from factdesk.store.database import Database
from factdesk.store.originals import Original

MOST_FIGURES = 20  # named in one report
KEPT_PICTURES = 64


class Figures:
    def __init__(self, db: Database, reader: IsolatedReader) -> None:
        self._db, self._reader = db, reader
        self._pictures: OrderedDict[tuple[str, PageRequest], bytes] = OrderedDict()

    async def add_to(self, dossier: Dossier) -> Dossier:
        """Adds the figures to a dossier. The caller has checked that its reader may have it."""
        figures: list[SourceFigure] = []
        for source_id, named in _named(dossier).items():
            async with self._db.read() as connection:
                if not (original := await originals.of_source(connection, source_id)):
                    continue
                document = (await sources.get(connection, source_id)).document
            captions = _captions(document, named, dossier.layout.say)
            for caption, sentence_id in (await asyncio.to_thread(list, captions))[:MOST_FIGURES]:
                if len(figures) < MOST_FIGURES and (data := await self._picture(original, caption)):
                    figures.append(_figure(sentence_id, caption, data))
        return replace(dossier, figures=tuple(figures)) if figures else dossier

    async def one(self, dossier: Dossier, figure_id: str) -> SourceFigure:
        for figure in (await self.add_to(dossier)).figures:
            if figure.id == figure_id:
                return figure
        raise NotFound("this revision has no such figure")

    async def _picture(self, original: Original, caption: ReportCitation) -> bytes:
        request = PageRequest(caption.locator.page or 1, caption=caption.quote)
        key = original.digest, request
        if (data := self._pictures.pop(key, None)) is None:
            data = b""
            with suppress(Unreadable, NotFound):  # the report reads as well without the picture
                data = await self._reader.picture(partial(self._content, original), request)
        self._pictures[key] = data
        if len(self._pictures) > KEPT_PICTURES:
            self._pictures.popitem(last=False)
        return data

    async def _content(self, original: Original) -> bytes:
        async with self._db.read() as connection:
            return await originals.content(connection, original)


def _named(dossier: Dossier) -> dict[str, list[tuple[str, ReportCitation]]]:
    """Returns, by source, the quotes that name a figure, with their sentences' ids."""
    report, named = dossier.report, dict[str, list[tuple[str, ReportCitation]]]()
    files = {
        source.id for source in report.sources if source.name.lower().endswith(FIGURE_SUFFIXES)
    }
    for section in report.sections:
        in_cells = {id_ for block in section.blocks for row in block.rows for id_ in row}
        for sentence in section.sentences:
            if sentence.kind != "claim" or sentence.id in in_cells or sentence.amendment:
                continue
            for citation in sentence.citations:
                if citation.source_id in files and labels_in(citation.quote):
                    named.setdefault(citation.source_id, []).append((sentence.id, citation))
    return named


def _captions(
    document: Document, named: list[tuple[str, ReportCitation]], say: Phrases
) -> Iterator[tuple[ReportCitation, str]]:
    """Yields each caption once. Where chapters number figures afresh, the nearest is meant."""
    captions, shown = captions_of(document), set()
    for sentence_id, cited in named:
        for label in labels_in(cited.quote):
            blocks = [block for own, block in captions if own == label]
            block = min(blocks, key=lambda each: abs(each.start - cited.start), default=None)
            if block is None or block in shown:
                continue
            shown.add(block)
            end = cited.end if cited.start == block.start else caption_end(document, block)
            quote, place = document.text[block.start : end], place_of(block.locator, say)
            span = (cited.source_id, block.start, end, quote)
            yield ReportCitation(*span, block.locator, place, block.ocr), sentence_id


def _figure(sentence_id: str, caption: ReportCitation, data: bytes) -> SourceFigure:
    from PIL import Image  # slow to import

    id_ = short_id("fig", caption.source_id, caption.start)
    with Image.open(io.BytesIO(data), formats=("PNG", "JPEG")) as picture:
        media_type = f"image/{str(picture.format).lower()}"
        return SourceFigure(id_, sentence_id, caption, data, media_type, *picture.size)
