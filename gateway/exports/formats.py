"""The formats that a record can be exported in. A new one is a module and a row of `FORMATS`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from factdesk.contracts.errors import BadInput

if TYPE_CHECKING:  # `--help` lists the formats, and must not wait for what writes them
    from factdesk.gateway.render.dossier import Dossier


@dataclass(frozen=True)
class Format:
    """The page's menu calls it by `pages.report.export.NAME`, or else by its suffix."""

    name: str
    suffix: str
    media_type: str
    writer: str  # `module:function` in this package. It takes a `Dossier` and returns bytes
    is_text: bool = False
    has_sources: bool = False  # whole ones, so no share link offers it
    has_figures: bool = False
    has_clean_copy: bool = False
    for_grids: bool = False  # a menu offers it only for a report with a grid


_OFFICE = "application/vnd.openxmlformats-officedocument"
_WORD, _EXCEL = f"{_OFFICE}.wordprocessingml.document", f"{_OFFICE}.spreadsheetml.sheet"
_DOCUMENT = {"has_figures": True, "has_clean_copy": True}
_ROWS = (
    Format("docx", ".docx", _WORD, "word.document:write", **_DOCUMENT),
    Format("xlsx", ".xlsx", _EXCEL, "spreadsheets:write_xlsx", for_grids=True),
    Format("csv", ".csv", "text/csv", "spreadsheets:write_csv", is_text=True, for_grids=True),
    Format("md", ".md", "text/markdown", "markdown:write", is_text=True, **_DOCUMENT),
    Format("json", ".json", "application/json", "bundle:write_json", is_text=True),
    Format("bundle", ".zip", "application/zip", "bundle:write", has_sources=True, has_figures=True),
)
FORMATS = {row.name: row for row in _ROWS}
SHARED_FORMATS = {row.name: row for row in _ROWS if not row.has_sources}
SUFFIXES = ", ".join(row.suffix for row in _ROWS)

# As types, for what validates a request and describes it to clients.
if TYPE_CHECKING:
    FormatName = str
    SharedFormatName = str
    TextFormatName = str
else:
    FormatName = Literal[*FORMATS]
    SharedFormatName = Literal[*SHARED_FORMATS]
    TextFormatName = Literal["markdown", *(row.name for row in _ROWS if row.is_text)]


def format_for(path: str | os.PathLike[str]) -> str:
    suffix = PurePath(path).suffix.lower()
    for row in FORMATS.values():
        if row.suffix == suffix:
            return row.name
    raise BadInput(
        f"cannot tell the format of {os.fspath(path)}: its name must end in one of {SUFFIXES}",
        code="unknown_format",
    )


def require_clean_copy(format: str) -> None:
    if not FORMATS[format].has_clean_copy:
        names = " or ".join(row.name for row in _ROWS if row.has_clean_copy)
        raise BadInput(f"there is no clean copy as {format}; use {names}", code="unknown_format")


def export(format: str, dossier: "Dossier") -> bytes:
    if format not in FORMATS:
        raise BadInput(
            f"there is no format {format!r}; use one of {', '.join(FORMATS)}", code="unknown_format"
        )
    write: Callable[[Dossier], bytes] = resolve_name(f"{__package__}.{FORMATS[format].writer}")
    return write(dossier)
