"""The evidence bundle: a zip file that `factdesk verify` can re-check with nothing else at hand."""

import hashlib
import io
import zipfile
from collections.abc import Sequence

import msgspec

from factdesk.agents.evidence.tables.programs import table_digest
from factdesk.contracts.citing import only_cited
from factdesk.contracts.errors import NotFound
from factdesk.contracts.package import Package
from factdesk.contracts.sources import Source
from factdesk.gateway.exports import markdown
from factdesk.gateway.exports.bundle_format import (
    DECISIONS,
    FORMAT,
    FORMAT_WITH_WITHHELD,
    KIND,
    MANIFEST,
    PACKAGE,
    READABLE_REPORT,
    REPORT,
    snapshot_path,
    table_path,
)
from factdesk.gateway.render.dossier import Dossier


def json_of(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def _tables(package: Package, sources: Sequence[Source]) -> dict[str, bytes]:
    """Those that a model's code ran on, so that `verify` can run it again."""
    programs = [claim.program for claim in package.content.ledger if claim.program]
    used = {(program.source_id, program.rows) for program in programs}
    digests = {program.table_digest for program in programs}
    return {
        table_path(digest): msgspec.json.encode(table)
        for source in sources
        for table in source.document.tables
        if (source.card.id, len(table.rows)) in used and (digest := table_digest(table)) in digests
    }


def write_json(dossier: Dossier) -> bytes:
    return json_of(dossier.report)


def write(dossier: Dossier) -> bytes:
    package = dossier.package
    files = {
        READABLE_REPORT: markdown.write(dossier),
        REPORT: write_json(dossier),
        PACKAGE: json_of(msgspec.structs.asdict(package) | {"content": dossier.stored_content}),
        DECISIONS: json_of(list(dossier.decisions)),
    }
    texts = {source.card.id: source.document.text for source in dossier.sources}
    # Earlier releases left in a package the sources that its report had ceased to cite.
    cards = only_cited(package.content).inputs.sources
    withheld = [card.id for card in package.content.inputs.sources if card not in cards]
    for card in cards:
        if card.id not in texts:
            raise NotFound(f"the snapshot of {card.name} is missing, so no bundle can be made")
        files[snapshot_path(card.digest)] = texts[card.id].encode()
    files |= _tables(package, [each for each in dossier.sources if each.card.id not in withheld])
    manifest = {
        "kind": KIND,
        "format": FORMAT_WITH_WITHHELD if withheld else FORMAT,
        "package_digest": package.digest,
        "sources": [{"id": c.id, "name": c.name, "file": snapshot_path(c.digest)} for c in cards],
        "files": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
    }
    manifest |= {"withheld": withheld} if withheld else {}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {MANIFEST: json_of(manifest), **files}.items():
            entry = zipfile.ZipInfo(name)  # undated: the same record gives the same bytes
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
