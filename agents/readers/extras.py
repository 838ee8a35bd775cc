"""The optional programs that some files need."""

import importlib.util
import shutil
from dataclasses import dataclass

from factdesk.agents.readers.limits import MAX_OCR_PAGES
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

OCR_COMMAND = "pip install 'rapidocr<4' onnxruntime"
INSTALL_OCR = f"install the OCR extra: {OCR_COMMAND}"
INSTALL_LIBREOFFICE = "install LibreOffice (https://www.libreoffice.org), so that `soffice` runs"

_LIBREOFFICE = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)


@dataclass(frozen=True, slots=True)
class Extra:
    name: str
    needed_for: str
    available: bool
    mend: str  # what to install


def extras() -> list[Extra]:
    """Looks only; imports and starts nothing."""
    return [
        Extra("OCR", "scanned PDFs and pictures", has_ocr(), INSTALL_OCR),
        Extra(
            "LibreOffice",
            ".doc, .wps and other older office files",
            find_libreoffice() is not None,
            INSTALL_LIBREOFFICE,
        ),
    ]


def has_ocr() -> bool:
    return all(importlib.util.find_spec(module) for module in ("rapidocr", "onnxruntime"))


def check_ocr(pages: int) -> None:
    """Raises `Unreadable` unless that many scanned pages can be read."""
    if not has_ocr():
        raise Unreadable(failure("file.needs_ocr", command=OCR_COMMAND), code="needs_ocr")
    if pages > MAX_OCR_PAGES:
        raise Unreadable(
            failure("file.too_many_scans", limit=MAX_OCR_PAGES, pages=pages),
            code="too_many_pages",
        )


def find_libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, _LIBREOFFICE)), None)
