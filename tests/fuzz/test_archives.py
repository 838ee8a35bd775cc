"""Bundles and packs come from strangers, who can also make their digests agree."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factdesk.contracts.errors import BadInput, Unreadable
from factdesk.contracts.package import package_digest
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.services.transfers import Transfers
from factdesk.gateway.transfer import format as pf
from factdesk.gateway.transfer.opening import Pack
from tests.agents.runtime.scripted import scripted_bench
from tests.fuzz.inputs import altered, as_json, damaged, fuzz, unzipped, zipped
from tests.paths import RELEASED

BUNDLE = (RELEASED / "bundle_format_1.zip").read_bytes()
PACK = (RELEASED / "pack_format_1.zip").read_bytes()


def verified(folder, data):
    (folder / "bundle.zip").write_bytes(data)
    with suppress(Unreadable):
        return verify_bundle(folder / "bundle.zip")


@fuzz(30)
@given(st.sampled_from(["manifest", "report", "package", "decisions"]), st.data())
def test_an_altered_bundle_is_never_called_sound(tmp_path, part, data):
    files, name = unzipped(BUNDLE), f"{part}.json"
    result = verified(
        tmp_path, zipped(files | {name: as_json(data.draw(altered(json.loads(files[name]))))})
    )
    if result:
        assert result.problems or part == "manifest"
        "".join(map(str, result.problems)).encode()


@fuzz(20)
@given(damaged(BUNDLE), damaged(PACK))
def test_damaged_archives_are_refused_or_unharmed(tmp_path, bundle, pack):
    if (result := verified(tmp_path, bundle)) and not result.problems:
        assert result == verified(tmp_path, BUNDLE)
    with suppress(BadInput):
        (opened := Pack(pack)).check()
        assert opened.record == Pack(PACK).record


def forged(draw):
    """One part is altered, and every name and digest above it is made to fit."""
    files = unzipped(PACK)

    def changed(folder, name):
        return stored(folder, name, draw(altered(json.loads(files[name]))))

    def stored(folder, name, value):
        del files[name]
        files[name := pf.name_of(folder, as_json(value))] = as_json(value)
        return name

    manifest = json.loads(files[pf.MANIFEST])
    record = json.loads(files[manifest["record"]])
    match draw(st.sampled_from(["package", "package", "package", "record", "task", "structure"])):
        case "package":
            newest = record["versions"][-1]
            newest["file"] = changed("packages", newest["file"])
            content = json.loads(files[newest["file"]])
            with suppress(UnicodeEncodeError):
                newest["digest"] = package_digest(newest["version"], newest["parent"], content)
        case "structure":
            name = record["snapshots"][0]["structure"]
            kept = files[name]
            record["snapshots"][0]["structure"] = changed("structures", name)
            if any(name.encode() in text for n, text in files.items() if n != manifest["record"]):
                files[name] = kept
        case "task":
            record |= draw(altered({"task": record["task"], "plan": record["plan"]}))
        case "record":
            record = draw(altered(record))
    manifest["record"] = stored("records", manifest["record"], record)
    return zipped(files | {pf.MANIFEST: as_json(manifest)})


@pytest.fixture
async def desk(tmp_path):
    async with scripted_bench(tmp_path) as bench:
        yield bench


@fuzz(20)
@given(st.data())
async def test_a_forged_pack_is_refused_or_can_be_read_and_exported(desk, data):
    transfers = Transfers(desk.db, desk.desk.runs)
    try:
        record = await transfers.unpack(desk.user, forged(data.draw))
    except BadInput as refusal:
        str(refusal).encode()
        return
    assert await transfers.history(desk.user, record.id)
    if record.package_version:
        await desk.desk.runs.cancel(desk.user, record.id)
        dossier = await desk.desk.reports.dossier(desk.user, record.id, with_sources=True)
        assert not dossier.ruling.accepted
        assert export("md", dossier) and export("bundle", dossier)
