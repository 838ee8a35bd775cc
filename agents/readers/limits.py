"""The stated limits. A file past one is refused whole, never cut short."""

from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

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
            failure("file.too_large", limit=MAX_FILE_BYTES // MEGABYTE),
            code="file_too_large",
        )


def check_pages(pages: int) -> None:
    if pages > MAX_PAGES:
        raise Unreadable(
            failure("file.too_many_pages", pages=pages, limit=MAX_PAGES),
            code="too_many_pages",
        )


def check_characters(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Unreadable(
            failure("file.too_long", limit=MAX_CHARACTERS),
            code="text_too_long",
        )


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Unreadable(
            failure("file.too_many_cells", limit=MAX_CELLS),
            code="too_many_cells",
        )


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise Unreadable(
            failure("file.nested_past", limit=MAX_NESTING),
            code="nested_too_deep",
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise Unreadable(
            failure(
                "file.unpacks_too_large",
                size=size // MEGABYTE,
                limit=MAX_UNPACKED_BYTES // MEGABYTE,
            ),
            code="unpacks_too_large",
        )


def check_enclosed(files: int) -> None:
    if files > MAX_ENCLOSED:
        raise Unreadable(
            failure("file.too_many_files", limit=MAX_ENCLOSED),
            code="too_many_files",
        )


def password_needed() -> Unreadable:
    return Unreadable(failure("file.password"), code="password_needed")
