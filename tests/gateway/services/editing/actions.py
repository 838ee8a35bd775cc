"""What people do at the desk, each followed to the end of the run that it starts."""

from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.services.decisions import Resolve
from tests.agents.runtime.scripted import FILES

DISPUTED = FILES | {"bridge-2.md": "The bridge is made of wood."}
BRIDGE, TUNNEL = FILES.values()


async def edit(desk, record, *edits):
    digest = (await desk.package(record)).digest
    saved = await desk.desk.authoring.edit(desk.user, record.id, digest, edits)
    await desk.drain()
    return saved


async def decide(desk, record, action, **terms):
    report = await desk.report(record)
    if action not in ("accept", "return", "trim", "defer"):
        terms.setdefault("item", report.open_items[0].key)
    resolve = Resolve(action, report.digest, terms.pop("reason", "Because."), **terms)
    decided = await desk.desk.decisions.decide(desk.user, record.id, resolve)
    await desk.drain()
    return decided


async def claims(desk, record):
    return [s for s in (await desk.report(record)).sentences() if s.kind == "claim"]


async def state(desk, record):
    return (await desk.record(record.id)).review_state


async def searched(desk, record):
    steps = await desk.history(await desk.record(record.id))
    return [step.subject for step in steps if step.step == "search"]


async def exported(desk, record, folder, version=None):
    """The Markdown, from a bundle that verifies."""
    dossier = await desk.desk.reports.dossier(desk.user, record.id, version, with_sources=True)
    (folder / "b.zip").write_bytes(export("bundle", dossier))
    assert not verify_bundle(folder / "b.zip").problems
    return export("md", dossier).decode()
