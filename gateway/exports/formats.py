"""The formats that a record can be exported in."""

import os
from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from factdesk.contracts.errors import BadInput
from factdesk.gateway.exports.bundle import bundle_of, json_of
from factdesk.gateway.exports.markdown import markdown_of
from factdesk.gateway.exports.spreadsheets import csv_of, xlsx_of
from factdesk.gateway.render.dossier import Dossier


class Format(NamedTuple):
    suffix: str
    media_type: str


FORMATS: Mapping[str, Format] = {
    "md": Format(".md", "text/markdown"),
    "docx": Format(
        ".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    ),
    "xlsx": Format(".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "csv": Format(".csv", "text/csv"),
    "json": Format(".json", "application/json"),
    "bundle": Format(".zip", "application/zip"),
}


def format_for(path: str | os.PathLike[str]) -> str:
    suffix = PurePath(path).suffix.lower()
    for name, format_ in FORMATS.items():
        if format_.suffix == suffix:
            return name
    suffixes = ", ".join(format_.suffix for format_ in FORMATS.values())
    raise BadInput(
        f"cannot tell the format of {os.fspath(path)}: its name must end in one of {suffixes}",
        code="unknown_format",
    )


def export(format: str, dossier: Dossier) -> bytes:
    report = dossier.report
    match format:
        case "md":
            return markdown_of(report).encode()
        case "json":
            return json_of(report)
        case "docx":
            from factdesk.gateway.exports.word.document import word_of  # slow to import

            return word_of(report)
        case "xlsx":
            return xlsx_of(report)
        case "csv":
            return csv_of(report)
        case "bundle":
            return bundle_of(
                report, dossier.package, dossier.stored_content, dossier.decisions, dossier.sources
            )
    raise BadInput(
        f"there is no format {format!r}; use one of {', '.join(FORMATS)}", code="unknown_format"
    )
