"""The table of readers. To read a new kind of file, write one module and give it a row here.

A reader's module has `extract(data: bytes) -> Extract`, and is imported when it is first used.
"""

from dataclasses import dataclass

ZIP, COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


@dataclass(frozen=True, slots=True)
class Reader:
    """A reader that names nothing of a file's content is chosen by the suffix alone."""

    module: str
    suffixes: tuple[str, ...]
    starts: bytes = b""  # it gets the files with these suffixes that start so
    member: str = ""  # it gets any zip file with this member
    folder: str = ""  # it gets any Office file with this folder
    media_type: bytes = b""  # it gets any zip file whose member `mimetype` holds this
    converted: tuple[str, ...] = ()  # LibreOffice turns these into the first of `suffixes`
    may_need_ocr: bool = False  # for many pages, so it gets the longer time limit

    def claims(self, suffix: str, data: bytes) -> bool:
        """By its suffix and its first bytes."""
        return bool(self.starts) and suffix in self.suffixes and data.startswith(self.starts)


READERS = (
    Reader("markdown", (".md", ".markdown")),
    Reader("plain", (".txt", ".text")),
    Reader("html", (".html", ".htm", ".xhtml", ".shtml")),
    Reader("delimited", (".csv", ".tsv")),
    Reader("mail", (".eml", ".mht", ".mhtml")),
    Reader("latex", (".tex", ".latex")),
    Reader("restructured", (".rst",)),
    Reader("pictures", (".png", ".jpg", ".jpeg")),
    Reader("pictures", (".tif", ".tiff"), may_need_ocr=True),
    Reader("pdf", (".pdf",), starts=b"%PDF-", may_need_ocr=True),
    Reader("excel_97", (".xls", ".et", ".xlsx", ".xlsm", ".ods"), starts=COMPOUND),
    Reader("epub", (".epub",), member="META-INF/container.xml"),
    Reader("ofd", (".ofd",), member="OFD.xml"),
    Reader("word", (".docx", ".docm"), folder="word/", converted=(".doc", ".wps", ".rtf", ".odt")),
    Reader("excel", (".xlsx", ".xlsm"), folder="xl/", converted=(".xls", ".et", ".ods")),
    Reader("slides", (".pptx",), folder="ppt/", converted=(".ppt", ".dps", ".odp")),
    Reader("ods", (".ods",), media_type=b"opendocument.spreadsheet"),
    Reader("archives", (".zip",), starts=ZIP, may_need_ocr=True),
)

SUFFIXES = frozenset(suffix for each in READERS for suffix in (*each.suffixes, *each.converted))
SLOW_SUFFIXES = tuple(suffix for each in READERS if each.may_need_ocr for suffix in each.suffixes)
