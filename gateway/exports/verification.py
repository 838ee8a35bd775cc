"""Re-checks an evidence bundle from its own bytes: digests, quotes, the report, the decisions."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from factdesk.agents.evidence.tables.programs import Reruns, is_table_of, table_digest
from factdesk.contracts.calculations import Program
from factdesk.contracts.documents import Table
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.package import package_digest
from factdesk.contracts.values import text_digest
from factdesk.gateway.exports import bundle_format as bf
from factdesk.gateway.exports.archive import MEGABYTE, Archive, Damaged, open_archive
from factdesk.gateway.exports.comparison import (
    Problem,
    decision_problems,
    markdown_problems,
    report_problems,
    shown,
    without_overruled,
)

# Parsed JSON takes many times its size in memory. The longest report's package is a few megabytes.
MAX_JSON_BYTES = 32 * MEGABYTE
MOST_PROGRAMS = 200  # each may take seconds; a run makes at most 8

T = TypeVar("T")


@dataclass(frozen=True)
class Verification:
    problems: tuple[Problem, ...]
    title: str = ""
    version: int | None = None
    digest: str = ""  # computed from the package as it is in the bundle
    snapshots: int = 0
    quotes: int = 0
    sentences: int = 0
    calculations: int = 0  # of a model's code, run again
    accepted: bf.Signature | None = None


def verify_bundle(path: Path, expected_digest: str = "") -> Verification:
    """Raises `Unreadable` if the file is no bundle; whatever is wrong inside one is a problem."""
    try:
        with open_archive(path, bf.MANIFEST) as archive:
            return _Bundle(archive).verify(expected_digest)
    except Unreadable as error:
        raise Unreadable(f"cannot verify {path}: {error}", code=error.code) from error


class _Bundle:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.problems: list[Problem] = []
        self.names: dict[str, str] = {}  # of snapshots, for people

    def verify(self, expected_digest: str) -> Verification:
        self.check_header()
        manifest = self.typed(bf.MANIFEST, self.json(bf.MANIFEST), bf.Manifest)
        stored = self.json(bf.PACKAGE)
        package = self.typed(bf.PACKAGE, stored, bf.Package)
        if not (package and isinstance(stored, dict)):
            return Verification(tuple(self.problems))
        digest = package_digest(package.version, package.parent, stored["content"])
        self.check_digest(digest, package, manifest, expected_digest)
        withheld = set(manifest.withheld if manifest else ()) - _relied_on(package.content)
        quotes = self.check_snapshots(package.content, withheld)
        calculations = self.check_calculations(package.content, withheld)
        report = self.typed(bf.REPORT, self.json(bf.REPORT), bf.Report)
        decisions = self.typed(bf.DECISIONS, self.json(bf.DECISIONS), list[bf.Decision])
        markdown = self.text(bf.READABLE_REPORT)
        if report:
            package = without_overruled(package, report, decisions or ())
            self.problems += report_problems(report, package)
        if report and decisions is not None:
            self.problems += decision_problems(decisions, report, package)
        if markdown is not None:
            self.problems += markdown_problems(markdown, package)
        if manifest:
            self.check_files(manifest)
        draft = package.content.outputs.draft
        return Verification(
            problems=tuple(dict.fromkeys(self.problems)),
            title=draft.title,
            version=package.version,
            digest=digest,
            snapshots=sum(card.id not in withheld for card in package.content.inputs.sources),
            quotes=quotes,
            sentences=sum(len(section.sentences) for section in draft.sections),
            calculations=calculations,
            accepted=report.accepted if report and not self.problems else None,
        )

    def check_header(self) -> None:
        header = self.typed(bf.MANIFEST, self.json(bf.MANIFEST), bf.Header)
        if header and header.kind == bf.KIND and header.format > bf.FORMAT_WITH_WITHHELD:
            raise Unreadable(
                f"its format ({header.format}) is newer than this factdesk; upgrade it"
            )
        if not (header and header.kind == bf.KIND):
            if bf.PACKAGE not in self.archive or bf.REPORT not in self.archive:
                raise Unreadable("it is not a factdesk evidence bundle")
            if header:
                self.found(bf.MANIFEST, "does not say that it is a factdesk evidence bundle")

    def check_digest(
        self, digest: str, package: bf.Package, manifest: bf.Manifest | None, expected: str
    ) -> None:
        if digest != package.digest:
            self.found(bf.PACKAGE, "was altered: its content does not have the digest it states")
        if manifest and manifest.package_digest != package.digest:
            self.found(bf.MANIFEST, "names another package than the one in the bundle")
        if expected and expected.lower() != digest:
            self.found(bf.PACKAGE, f"is not the expected package: its digest is {digest}")

    def check_snapshots(self, content: bf.Content, withheld: set[str]) -> int:
        """Reads one snapshot at a time. Returns how many distinct quotes there are."""
        cited: dict[str, set[tuple[int, int, str]]] = {}
        for c in (c for c in _citations(content) if c.source_id not in withheld):
            cited.setdefault(c.source_id, set()).add((c.start, c.end, c.quote))
        if unlisted := cited.keys() - {card.id for card in content.inputs.sources}:
            self.found(bf.PACKAGE, f"cites sources it does not list: {', '.join(sorted(unlisted))}")
        copies: dict[str, list[bf.Card]] = {}
        for card in (card for card in content.inputs.sources if card.id not in withheld):
            copies.setdefault(card.digest, []).append(card)
        for digest, cards in copies.items():
            file = bf.snapshot_path(digest)
            self.names[file] = f"the snapshot of {cards[0].name} ({file})"
            if (text := self.text(file)) is None:
                continue
            if text_digest(text) != digest:
                self.found(file, "was altered: it does not have the digest that the package holds")
            for start, end, quote in sorted({q for card in cards for q in cited.get(card.id, ())}):
                if not 0 <= start <= end <= len(text) or end - start != len(quote):
                    self.found(file, f"has no characters {start} to {end} to quote {shown(quote)}")
                elif text[start:end] != quote:
                    now = shown(text[start:end], against=quote)
                    was = shown(quote, against=text[start:end])
                    self.found(file, f"reads {now} at {start} to {end}, where the quote is {was}")
        return sum(map(len, cited.values()))

    def check_calculations(self, content: bf.Content, withheld: set[str]) -> int:
        """Runs each model's code again, in the sandbox. Returns how many figures there are."""
        snapshots = {card.id: bf.snapshot_path(card.digest) for card in content.inputs.sources}
        programs = [
            (claim.text, Program(**msgspec.structs.asdict(stored)))
            for claim in content.ledger
            if claim.calculation and (stored := claim.calculation.program)
            if stored.source_id not in withheld
        ]
        if len({(p.code, p.table_digest, p.language) for _, p in programs}) > MOST_PROGRAMS:
            raise Unreadable(f"it has more than the limit of {MOST_PROGRAMS} calculations")
        reruns, tables = Reruns(), dict[tuple[str, str], Table | None]()
        for text, program in programs:
            key = (program.table_digest, snapshots.get(program.source_id, program.source_id))
            if key not in tables:
                tables[key] = self.table(*key)
            if (table := tables[key]) and not reruns.bears_out(text, program, [table]):
                self.found(bf.PACKAGE, f"has a figure that its code does not give: {shown(text)}")
        return len(programs)

    def table(self, digest: str, snapshot: str) -> Table | None:
        file = bf.table_path(digest)
        table, text = self.typed(file, self.json(file), Table), self.text(snapshot)
        if table and table_digest(table) != digest:
            self.found(file, "was altered: it does not have the digest that the package holds")
        elif table and text is not None and not is_table_of(table, text):
            self.found(file, "has rows that its source's snapshot does not have")
        else:
            return table
        return None

    def check_files(self, manifest: bf.Manifest) -> None:
        for name in self.archive.repeated:
            self.found(name, "is in the bundle more than once")
        for name in self.archive.names:
            if name != bf.MANIFEST and name not in manifest.files:
                self.found(name, "is not in the manifest: it was added")
        told = {problem.file for problem in self.problems}
        for name, digest in manifest.files.items():
            data = None if self.names.get(name, name) in told else self.read(name)
            if data is not None and hashlib.sha256(data).hexdigest() != digest:
                self.found(name, "was altered: it does not have the digest in the manifest")

    def found(self, file: str, what: str) -> None:
        self.problems.append(Problem(self.names.get(file, file), what))

    def read(self, name: str) -> bytes | None:
        if name not in self.archive:
            self.found(name, "is missing")
            return None
        try:
            return self.archive.read(name)
        except Damaged:
            self.found(name, "is damaged and cannot be unpacked")
            return None

    def text(self, name: str) -> str | None:
        data = self.read(name)
        if data is not None and name.endswith((".json", ".md")) and len(data) > MAX_JSON_BYTES:
            raise Unreadable(f"{name} is larger than the limit of {MAX_JSON_BYTES // MEGABYTE} MB")
        try:
            return None if data is None else data.decode()
        except UnicodeDecodeError:
            self.found(name, "was altered: it is no longer UTF-8 text")
            return None

    def json(self, name: str) -> object:
        """`UNSET` if the file has a problem."""
        if (text := self.text(name)) is None:
            return msgspec.UNSET
        try:
            value = json.loads(text, object_pairs_hook=_without_repeats)
            msgspec.json.encode(value)  # half a surrogate pair can be parsed, but has no digest
        except (ValueError, RecursionError) as error:
            self.found(name, f"was altered: it is not valid JSON ({error})")
            return msgspec.UNSET
        return value

    def typed(self, name: str, value: object, type_: type[T]) -> T | None:
        try:
            return None if value is msgspec.UNSET else msgspec.convert(value, type_)
        except msgspec.ValidationError as error:
            self.found(name, f"was altered: {error}")
            return None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """With a key twice, a person could read one value while the other is verified."""
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return fields


def _relied_on(content: bf.Content) -> set[str]:
    """The sources of what the report states, whose snapshots no manifest can excuse."""
    sections = content.outputs.draft.sections
    stated = {id_ for section in sections for s in section.sentences for id_ in s.claim_ids}
    ledger = tuple(claim for claim in content.ledger if claim.id in stated)
    return {c.source_id for c in _citations(msgspec.structs.replace(content, ledger=ledger))}


def _citations(content: bf.Content) -> Iterator[bf.Citation]:
    for claim in content.ledger:
        yield from claim.citations
    for conflict in (*content.unknowns.conflicts, *content.unknowns.set_aside):
        for side in conflict.sides:
            yield from side.citations
    yield from (verdict.span for verdict in content.verdicts if verdict.span)
