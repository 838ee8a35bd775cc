"""The stated limits. A file past one is refused whole, never cut short."""

from factdesk.contracts.errors import Unreadable

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE  # Word, PowerPoint and Excel files are zip archives
MAX_PAGES = 3_000  # slides too
MAX_OCR_PAGES = 50
MAX_CHARACTERS = 20_000_000
MAX_CELLS = 2_000_000
MAX_NESTING = 100  # tables in tables, lists in lists
MAX_ENCLOSED = 1_000  # files in an archive or an e-mail
MAX_ENCLOSING = 3  # archives in archives

# For one file in a worker process.
MAX_SECONDS = 120.0
MAX_SECONDS_WITH_OCR = 900.0  # for a PDF or TIFF file
MAX_MEMORY_BYTES = 2048 * MEGABYTE


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(
            f"the file is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB; split it",
            code="file_too_large",
        )


def check_pages(pages: int) -> None:
    if pages > MAX_PAGES:
        raise Unreadable(
            f"the file has {pages:,} pages and the limit is {MAX_PAGES:,}; split it",
            code="too_many_pages",
        )


def check_characters(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Unreadable(
            f"the text is longer than the limit of {MAX_CHARACTERS:,} characters; split the file",
            code="text_too_long",
        )


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Unreadable(
            f"the file has more than the limit of {MAX_CELLS:,} table cells; split it",
            code="too_many_cells",
        )


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise Unreadable(
            f"the file is nested deeper than the limit of {MAX_NESTING} levels",
            code="nested_too_deep",
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise Unreadable(
            f"the file unpacks to {size // MEGABYTE:,} MB and the limit is"
            f" {MAX_UNPACKED_BYTES // MEGABYTE} MB; split it",
            code="unpacks_too_large",
        )


def check_enclosed(files: int) -> None:
    if files > MAX_ENCLOSED:
        raise Unreadable(
            f"the file holds more than the limit of {MAX_ENCLOSED:,} files; unpack it",
            code="too_many_files",
        )


def password_needed() -> Unreadable:
    return Unreadable(
        "the file is encrypted with a password; save a copy without one", code="password_needed"
    )
