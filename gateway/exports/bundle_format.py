"""Format 1 of the evidence bundle: its files, and the fields in them that are verified.

These types are apart from the contracts on purpose. The contracts will change; a bundle that has
been handed over will not, and must still verify. Fields that are not named here are ignored.
"""

from factdesk.contracts.values import Language, Value

KIND = "factdesk-evidence-bundle"
# Raised only when an older `verify` would misjudge a bundle. Added files and fields do not.
FORMAT = 1
FORMAT_WITH_WITHHELD = 2  # of a bundle that leaves out a snapshot
MANIFEST = "manifest.json"
PACKAGE = "package.json"
REPORT = "report.json"
READABLE_REPORT = "report.md"
DECISIONS = "decisions.json"


def snapshot_path(digest: str) -> str:
    """By digest, so that no name from a source becomes a path."""
    return f"sources/{digest}.txt"


def table_path(digest: str) -> str:
    """Of a table that a model's code ran on."""
    return f"tables/{digest}.json"


class Header(Value, frozen=True):
    kind: str
    format: int


class Manifest(Value, frozen=True):
    package_digest: str
    files: dict[str, str]  # SHA-256 of every other file
    withheld: tuple[str, ...] = ()  # ids of sources that the package lists and nothing cites


class Locator(Value, frozen=True):
    page: int | None
    sheet: str
    row: int | None
    headings: tuple[str, ...]
    article: str


class Citation(Value, frozen=True):
    source_id: str
    start: int
    end: int
    quote: str
    locator: Locator


class Program(Value, frozen=True):
    code: str
    source_id: str
    table_digest: str
    rows: int
    language: Language
    result: str


class Calculation(Value, frozen=True):
    program: Program | None = None


class Claim(Value, frozen=True):
    id: str
    citations: tuple[Citation, ...]
    standing: str
    superseded_by: str
    text: str = ""
    calculation: Calculation | None = None


class Side(Value, frozen=True):
    text: str
    citations: tuple[Citation, ...]
    superseded: bool


class Conflict(Value, frozen=True):
    id: str
    sides: tuple[Side, ...]


class Card(Value, frozen=True):
    id: str
    name: str
    url: str | None
    grade: str
    digest: str


class Sentence(Value, frozen=True):
    id: str
    kind: str
    text: str
    attribution: str
    claim_ids: tuple[str, ...]


class Block(Value, frozen=True):
    rows: tuple[tuple[str, ...], ...] = ()


class Section(Value, frozen=True):
    id: str
    title: str
    sentences: tuple[Sentence, ...]
    blocks: tuple[Block, ...] = ()


class Draft(Value, frozen=True):
    title: str
    sections: tuple[Section, ...]


class Verdict(Value, frozen=True):
    sentence_id: str
    verdict: str
    span: Citation | None


class Identity(Value, frozen=True):
    date: str


class Task(Value, frozen=True):
    question: str


class Shortfall(Value, frozen=True):
    kind: str
    subject: str


class Inputs(Value, frozen=True):
    task: Task
    sources: tuple[Card, ...]


class Outputs(Value, frozen=True):
    draft: Draft


class Unknowns(Value, frozen=True):
    shortfalls: tuple[Shortfall, ...]
    conflicts: tuple[Conflict, ...]
    set_aside: tuple[Conflict, ...] = ()


class Content(Value, frozen=True):
    identity: Identity
    inputs: Inputs
    outputs: Outputs
    ledger: tuple[Claim, ...]
    verdicts: tuple[Verdict, ...]
    unknowns: Unknowns


class Package(Value, frozen=True):
    version: int
    parent: str | None
    digest: str
    content: Content


class Signature(Value, frozen=True):
    id: str
    person: str
    time: str
    reason: str
    package_digest: str


class Decision(Signature, frozen=True):
    action: str
    text: str = ""


class ShownSentence(Sentence, frozen=True):
    verdict: str | None
    standing: str | None
    citations: tuple[Citation, ...]
    superseded_by: str | None


class ShownSection(Value, frozen=True):
    id: str
    title: str
    sentences: tuple[ShownSentence, ...]


class Report(Value, frozen=True):
    title: str
    question: str
    date: str
    limitations: tuple[str, ...]
    version: int
    digest: str
    sections: tuple[ShownSection, ...]
    conflicts: tuple[Conflict, ...]
    sources: tuple[Card, ...]
    review_state: str
    accepted: Signature | None
    overrides: tuple[Signature, ...]
