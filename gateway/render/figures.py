"""A picture from a source, as a report shows it."""

from dataclasses import dataclass

from factdesk.contracts.report import ReportCitation


@dataclass(frozen=True)
class SourceFigure:
    id: str
    sentence_id: str  # the first whose quote is its caption, or names it
    caption: ReportCitation
    data: bytes  # a PNG or a JPEG file
    media_type: str
    width: int  # in pixels
    height: int
