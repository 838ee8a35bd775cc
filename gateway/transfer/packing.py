"""Writes a pack."""

import io
import zipfile
from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Raw
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import WrongState
from factdesk.gateway.exports.bundle import json_of
from factdesk.gateway.transfer import format as pf
from factdesk.gateway.transfer.maps import to_pack
from factdesk.gateway.transfer.opening import Pack
from factdesk.store import transfers
from factdesk.store.values import iso_time


class Packer:
    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._chronicles: list[str] = []
        self.source_ids: set[str] = set()

    async def add_record(self, connection: AsyncConnection, record_id: str) -> None:
        """The first that is added is the one that the pack is of."""
        stored = await transfers.whole(connection, record_id)
        record, atlas = stored.record, await to_pack(connection, record_id)
        for snapshot in stored.snapshots:
            self._add("texts", snapshot.text)
            self.source_ids.add(snapshot.id)
        chronicle = pf.PackedRecord(
            id=record.id,
            kind=record.kind,
            owner=record.owner,
            title=record.title,
            status=record.status,
            review_state=record.review_state,
            created_at=iso_time(record.created_at),
            version_no=record.version_no,
            task=Raw(record.task),
            plan=Raw(record.plan or "null"),
            package_version=record.package_version,
            versions=tuple(
                pf.Version(p.version, p.parent, p.digest, self._add("packages", p.content))
                for p in stored.packages
            ),
            snapshots=tuple(
                pf.Snapshot(s.id, self._add("structures", s.structure), s.current)
                for s in stored.snapshots
            ),
            decisions=tuple(map(Raw, stored.decisions)),
            messages=tuple(map(Raw, stored.messages)),
            runs=tuple(
                pf.RunLog(
                    *(run.id, run.kind, run.status, run.error, iso_time(run.created_at)),
                    events=tuple(map(Raw, stored.events.get(run.id, ()))),
                )
                for run in stored.runs
            ),
            map=Raw(msgspec.json.encode(atlas)) if atlas else pf.NO_MAP,
        )
        self._chronicles.append(self._add("records", msgspec.json.encode(chronicle).decode()))

    def add_pack(self, pack: Pack) -> None:
        self._files |= {name: pack.read(name) for name in pack.names}
        self._chronicles += pack.chronicle_names

    def zipped(self) -> bytes:
        return zip_of(self._files, self._chronicles)

    def _add(self, folder: pf.Folder, text: str) -> str:
        data = text.encode()
        name = pf.name_of(folder, data)
        self._files[name] = data
        return name


def zip_of(files: Mapping[str, bytes], chronicles: Sequence[str]) -> bytes:
    manifest = pf.Manifest(pf.KIND, pf.FORMAT, chronicles[0], tuple(chronicles[1:]))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {pf.MANIFEST: json_of(manifest), **files}.items():
            entry = zipfile.ZipInfo(name)  # undated: the same record gives the same bytes
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    if buffer.tell() > pf.MAX_PACK_BYTES:
        raise WrongState(
            f"this record packs to more than the limit of {pf.MAX_PACK_BYTES // 2**20} MB",
            code="too_large",
        )
    return buffer.getvalue()
