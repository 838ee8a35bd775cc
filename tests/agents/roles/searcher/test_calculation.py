"""Whole runs in which a scripted model calculates over a table that it cannot read whole."""

import html
import io
import json
import zipfile

import pytest
from msgspec.structs import replace

from factdesk.agents.roles.fact_checker.check import check
from factdesk.contracts.package import package_digest
from factdesk.contracts.work import CheckRequest
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.store.sources import SourceCache
from tests.agents.evidence.support import credulous
from tests.agents.roles.writer.prose.runs import running
from tests.gateway.pages.conftest import Site

pytestmark = pytest.mark.models

ROWS = [(f"T{n}", ("North", "South", "Island")[n % 3], 20 + n * 7 % 90) for n in range(600)]
FILES = {"trips.csv": "Trip,Route,Passengers\n" + "".join(f"{a},{b},{c}\n" for a, b, c in ROWS)}
QUESTION = "How many passengers took the Island route in all?"
CODE = "report(table.where('Route', '==', 'Island').sum('Passengers'))"
TOTAL = f"{sum(count for _, route, count in ROWS if route == 'Island'):,}"
SENTENCE = (
    "Calculated from the table, the total of Passengers over the 200 rows where Route is Island "
    f"is {TOTAL}."
)


def model(*steps):
    """Each step is the pieces of code that it sends, with its answer. Its Writer inflates."""
    left = list(steps)

    def respond(call):
        material = call.material
        if call.step == "plan":
            return {
                "research_type": "concept",
                "sub_questions": [{"text": QUESTION, "way": "compute"}],
            }
        if call.step == "search":
            line = material["tables"][0]["line"]
            codes = left.pop(0) if left else ()
            calls = [{"name": "calculate", "arguments": {"line": line, "code": c}} for c in codes]
            return {"calls": [*calls, {"name": "answer", "arguments": {"passages": []}}]}
        ids = [entry["id"] for entry in material["evidence"]]
        if call.step == "outline":
            return {
                "sections": [
                    {"slot": "answer", "topic": "Passengers", "evidence": ids, "words": 300}
                ]
            }
        inflated = {"text": f"All routes carried {TOTAL} passengers.", "evidence": ids[:1]}
        return {"paragraphs": [{"sentences": [inflated]}]}

    return respond


def stated(done):
    return [s.text for s in done.report.sentences() if s.kind == "claim"]


def problems_in(path, bundle, change):
    with zipfile.ZipFile(io.BytesIO(bundle)) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name).decode()))
    return " ".join(problem.what for problem in verify_bundle(path).problems)


def resealed(name, text):
    """With another figure everywhere, and a digest to match."""
    text = text.replace(TOTAL, "42")
    if name != "package.json":
        return text
    package = json.loads(text)
    digest = package_digest(package["version"], package["parent"], package["content"])
    return json.dumps(package | {"digest": digest})


async def test_the_figure_is_stated_in_codes_words_and_is_run_again(tmp_path, engine):
    respond = model(["return 42"], [CODE])
    async with running(tmp_path / "home", QUESTION, FILES, None, respond, engine) as done:
        assert (done.report.review_state, stated(done)) == ("ready_for_human_review", [SENTENCE])
        assert done.content.verdicts[0].basis == "worked_out"
        assert "call report()" in [c for c in done.server.calls if c.step == "search"][1].user
        assert done.usage.calls <= 6 and done.usage.meters["calculations"].used == 2
        (program,) = (each for step in done.content.execution for each in step.programs)
        assert (program.code, program.rows, program.result) == (CODE, 600, TOTAL)

        content, (claim,) = done.content, done.content.ledger
        other = replace(program, code=CODE.replace("Island", "North"))
        forged = replace(claim, calculation=replace(claim.calculation, program=other))
        request = CheckRequest(
            content.outputs.draft, (forged,), content.inputs.sources, "2026-01-01"
        )
        checked = await check(request, SourceCache(done.desk.db), credulous())
        assert [verdict.verdict for verdict in checked.verdicts] == ["reject"]

        admin = await Site(done.desk).signed_in()
        timeline = (await admin.get(f"/research/{done.record.id}?view=timeline")).text
        assert CODE in html.unescape(timeline) and f"Result: {TOTAL}." in timeline
        await admin.post(f"/api/v1/documents/{program.source_id}/purge", json={"reason": "Asked."})
        left = repr(await done.desk.package(done.record))
        assert "table.where" not in left and TOTAL not in left

    bundle, path = export("bundle", done.dossier), tmp_path / "bundle.zip"
    assert problems_in(path, bundle, lambda _, text: text) == ""
    assert verify_bundle(path).calculations == 1
    assert "a figure that its code does not give" in problems_in(path, bundle, resealed)
    assert "does not have the digest that the package holds" in problems_in(
        path,
        bundle,
        lambda name, text: text.replace("South", "Island") if "tables/" in name else text,
    )


async def test_a_run_has_eight_calculations_and_pays_for_the_same_code_once(tmp_path, engine):
    steps = [["1", "2", "3"], ["3", "4", "5"], ["6", "7", "8"], ["9", CODE]]
    task = {"mode": "deep", "settings": {"llm_remote": True}}
    async with running(tmp_path, QUESTION, FILES, None, model(*steps), engine, **task) as done:
        assert done.usage.meters["calculations"].used == 8
        assert SENTENCE not in stated(done)
        assert any("had all its calculations" in call.user for call in done.server.calls)
        sent = " ".join(call.user for call in done.server.calls)
        assert sum(f"Trip: {trip};" in sent for trip, _, _ in ROWS) in range(1, 60)
