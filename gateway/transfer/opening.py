"""Reads a pack that a stranger may have made, and checks that it agrees with itself."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import msgspec

from factdesk.contracts.documents import Document
from factdesk.contracts.errors import BadInput, Unreadable
from factdesk.contracts.package import PACKAGE_FORMAT, Content, package_digest
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.gateway.exports import bundle_format
from factdesk.gateway.exports.archive import MAX_TOTAL_BYTES, MEGABYTE, Archive
from factdesk.gateway.transfer import format as pf

MAX_JSON_BYTES = 32 * MEGABYTE  # parsed JSON takes many times its size in memory
MAX_UNPACKED_BYTES = 2 * MAX_TOTAL_BYTES  # a small pack could name one large file again and again

T = TypeVar("T")


class Unsound(BadInput):
    """The file is a pack, but it was altered or contradicts itself."""

    code = "unsound_pack"

    def __init__(self, cause: str) -> None:
        super().__init__(f"this packed record cannot be trusted: {cause}")


class Pack:
    def __init__(self, data: bytes) -> None:
        if len(data) > pf.MAX_PACK_BYTES:
            raise Unreadable(f"the file is larger than {pf.MAX_PACK_BYTES // MEGABYTE} MB")
        try:
            file = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise Unreadable("the file is not a zip file, or it is cut short") from error
        try:
            self._archive = Archive(file, pf.MANIFEST)
        except Unreadable as error:
            raise Unreadable(f"the file is refused: {error}") from error
        self._unpacked = 0
        manifest = self._manifest()
        self.chronicle_names = list(dict.fromkeys((manifest.record, *manifest.others)))
        self.names = [name for name in self._archive.names if name != pf.MANIFEST]

    @cached_property
    def record(self) -> pf.PackedRecord:
        return self.parsed(self.chronicle_names[0], pf.PackedRecord)

    def chronicles(self) -> Iterator[pf.PackedRecord]:
        return (self.parsed(name, pf.PackedRecord) for name in self.chronicle_names)

    def read(self, name: str) -> bytes:
        if name not in self._archive:
            raise Unsound(f"{name[:100]} is missing")
        data = self._archive.read(name)
        self._unpacked += len(data)
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise Unreadable("the file is refused: reading it takes more than the limit")
        if name != pf.MANIFEST and not pf.is_named(name, data):
            raise Unsound(f"{name[:100]} was altered")
        return data

    def parsed(self, name: str, type_: type[T]) -> T:
        data = self.read(name)
        if len(data) > MAX_JSON_BYTES:
            raise Unreadable(f"{name} is larger than the limit of {MAX_JSON_BYTES // MEGABYTE} MB")
        return decoded(data, type_, name)

    def text(self, card: SourceCard) -> str:
        try:
            return self.read(pf.path_of("texts", card.digest)).decode()
        except (Unsound, UnicodeDecodeError):
            raise Unsound(f"the snapshot of {card.name} is missing or was altered") from None

    def check(self) -> None:
        """Every digest and every quote, of every version."""
        versions: dict[pf.Version, None] = {}
        structures: set[str] = set()
        for chronicle in self.chronicles():
            _check_chain(chronicle)
            versions |= dict.fromkeys(chronicle.versions)
            structures |= {snapshot.structure for snapshot in chronicle.snapshots}
        quotes: dict[str, set[tuple[int, int, str]]] = {}
        cards: dict[str, SourceCard] = {}  # both by the digest of the text
        for version in versions:
            content = self._content(version)
            digests = {card.id: card.digest for card in content.inputs.sources}
            cards |= {card.digest: card for card in content.inputs.sources}
            for c in _citations(content):
                if c.source_id not in digests:
                    raise Unsound(f"version {version.version} cites a source it does not list")
                quotes.setdefault(digests[c.source_id], set()).add((c.start, c.end, c.quote))
        for digest, card in cards.items():
            text = self.text(card)
            for start, end, quote in quotes.get(digest, ()):
                if not reads(text, start, end, quote):
                    raise Unsound(f"{card.name} does not say {quote[:60]!r} where it is cited")
        for name in structures:
            self.parsed(name, Document)
        used = {*self.chronicle_names, *structures, *(version.file for version in versions)}
        used |= {pf.path_of("texts", digest) for digest in cards}
        if added := [*self._archive.repeated, *sorted(set(self.names) - used)]:
            raise Unsound(f"{added[0][:100]} was added")

    def _content(self, version: pf.Version) -> Content:
        stored = self.parsed(version.file, dict[str, Any])
        if package_digest(version.version, version.parent, stored) != version.digest:
            raise Unsound(f"version {version.version} does not have the digest that it states")
        match stored:
            case {"identity": {"format": int(format_)}} if format_ > PACKAGE_FORMAT:
                raise _too_new()
        return self.parsed(version.file, Content)

    def _manifest(self) -> pf.Manifest:
        header = pf.Header("", 0)
        if pf.MANIFEST in self._archive:
            with suppress(Unsound):
                header = self.parsed(pf.MANIFEST, pf.Header)
        if header.kind == bundle_format.KIND:
            raise Unreadable(
                "this is an evidence bundle, for `factdesk verify`; not a packed record"
            )
        if header.kind != pf.KIND:
            raise Unreadable("the file is not a packed record; `factdesk pack` makes one")
        if header.format > pf.FORMAT:
            raise _too_new()
        return self.parsed(pf.MANIFEST, pf.Manifest)


def decoded(data: bytes | msgspec.Raw, type_: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(data, type=type_)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Unsound(f"{what} is not valid: {error}") from error


def _citations(content: Content) -> Iterator[Citation]:
    for claim in content.ledger:
        yield from claim.citations
    for conflict in (*content.unknowns.conflicts, *content.unknowns.set_aside):
        for side in conflict.sides:
            yield from side.citations
    yield from (verdict.span for verdict in content.verdicts if verdict.span)


def reads(text: str, start: int, end: int, quote: str) -> bool:
    return 0 <= start <= len(text) and end - start == len(quote) and text.startswith(quote, start)


def _check_chain(chronicle: pf.PackedRecord) -> None:
    numbers = [version.version for version in chronicle.versions]
    follows = all(b.parent == a.digest for a, b in pairwise(chronicle.versions))
    stands = chronicle.package_version in (None, *numbers)
    if not (follows and stands and numbers == list(range(1, len(numbers) + 1))):
        raise Unsound("a package version is missing or out of order")


def _too_new() -> Unreadable:
    return Unreadable(
        "this record was packed by a newer factdesk; upgrade to open it", code="newer_pack"
    )
