"""Format 1 of the packed record. Every later release must open it, so only add to it.

Each file but the manifest is named after the SHA-256 of its bytes. So no name from a source
becomes a path, nothing can be altered unnoticed, and earlier packs merge in without a clash.
"""

import hashlib
from typing import Literal, get_args

from msgspec import Raw

from factdesk.contracts.values import Value

KIND = "factdesk-record"
FORMAT = 1  # raised only when an older factdesk would misread a pack
MANIFEST = "manifest.json"
MAX_PACK_BYTES = 256 * 2**20
NO_MAP = Raw(b"null")

Folder = Literal["records", "packages", "texts", "structures"]


def name_of(folder: Folder, data: bytes) -> str:
    return path_of(folder, hashlib.sha256(data).hexdigest())


def path_of(folder: Folder, digest: str) -> str:
    return f"{folder}/{digest}.{'txt' if folder == 'texts' else 'json'}"


def is_named(name: str, data: bytes) -> bool:
    digest = hashlib.sha256(data).hexdigest()
    return any(name == path_of(folder, digest) for folder in get_args(Folder))


class Header(Value, frozen=True):
    kind: str
    format: int


class Manifest(Header, frozen=True):
    record: str  # the file of its chronicle
    others: tuple[str, ...] = ()  # those of its follow-ups, and of what it was imported from


class Version(Value, frozen=True):
    version: int
    parent: str | None
    digest: str
    file: str  # the content, byte for byte as it was stored


class Snapshot(Value, frozen=True):
    """Its card is in each package that cites it, and gives the digest that names its text."""

    id: str
    structure: str  # the file of the document without its text
    current: bool


class RunLog(Value, frozen=True):
    id: str
    kind: str
    status: str
    error: str | None
    created_at: str
    events: tuple[Raw, ...]


class PackedRecord(Value, frozen=True, omit_defaults=True):
    """One record. What is `Raw` is JSON as it was stored."""

    id: str
    kind: str  # "research", or "answer" for a follow-up
    owner: str  # their name
    title: str
    status: str
    review_state: str | None
    created_at: str
    version_no: int
    task: Raw
    plan: Raw
    package_version: int | None  # the one that it stood on
    versions: tuple[Version, ...]
    snapshots: tuple[Snapshot, ...]
    decisions: tuple[Raw, ...]
    messages: tuple[Raw, ...]
    runs: tuple[RunLog, ...]
    map: Raw = (
        NO_MAP  # inside the chronicle, since an older factdesk refuses a file it does not know
    )
