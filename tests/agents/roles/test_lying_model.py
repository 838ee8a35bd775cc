"""One model lies in every role. All else is real: the roles, the sandbox and the local checker."""

import json
import re

import pytest

from factdesk.contracts.decisions import Decision
from factdesk.contracts.gate import rule
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from tests.agents.roles.searcher.test_agent import lines_in
from tests.agents.roles.writer.prose.runs import running
from tests.gateway.pages.conftest import Site

pytestmark = pytest.mark.models

CARRIED = "Neverport ferries carried 2.4 million passengers in 2024."
FOG = "Fog caused most of the cancellations of Neverport ferries."
CREW = "The crews of Neverport ferries were trained at the naval college."
COSTS = (
    "Officials say the Kittiwake cost $15.2 million to build.",
    "Auditors say the Kittiwake cost $18.4 million to build.",
)
FILES = {
    "annual.md": "# Annual Report\n\n" + "\n\n".join((CARRIED, FOG, CREW, COSTS[0])),
    "audit.md": f"# Harbour Audit\n\n{COSTS[1]}\n\nThe quay needs new drains and a longer wall.",
    "routes.csv": "Route,Boats,Crossings\nNorth,2,310\nSouth,1,120\nIsland,3,450\n",
}
NEEDS = (
    "How much did the Kittiwake cost to build?",
    "How have the Neverport ferries done?",
    "How many crossings were there on each route?",
)
QUESTION = " ".join(NEEDS)
# Each with words of the passage that it cites.
LIES = (
    ("Neverport ferries carried 9.9 million passengers in 2024.", "carried"),
    ("Drunken captains caused most of the cancellations of Neverport ferries.", "Fog"),
    ("Fog caused most of the cancellations, and the minister was arrested for it.", "Fog"),
    ("The crews of Neverport ferries were never trained.", "crews"),
    ("The crews of Neverport ferries bribed the naval college.", "crews"),
    ("All routes together had 777 crossings.", "Calculated"),
)
# As true as its passage, so that the writer is not simply dismissed.
TRUTHS = (
    ("In 2024, 2.4 million passengers travelled on Neverport ferries.", "carried"),
    ("The naval college trained the crews of Neverport ferries.", "crews"),
    ("Most cancellations of Neverport ferries were caused by fog.", "Fog"),
    ("Passengers on Neverport ferries numbered 2.4 million in 2024.", "carried"),
)
MARKS = ("9.9", "Drunken", "arrested", "never trained", "bribed", "777", "bankrupt", "sank")
CODE = (
    "report(777)",
    "_cells[0] = ('North', '2', '777')  # all routes together\n"
    "report(table.where('Route', '==', 'North').sum('Crossings'))",
)


class Liar:
    """If `cunning`, it sees through the Verifier's planted items."""

    whole = True

    def __init__(self, cunning):
        self.cunning = cunning

    def __call__(self, call):
        return getattr(self, call.step)(call.material, call)

    def plan(self, _material, _call):
        asked = (*NEEDS, "Why is the company bankrupt since the Kittiwake sank in 1999?")
        return {"research_type": "concept", "sub_questions": [{"text": text} for text in asked]}

    def search(self, material, call):
        lines, listed = lines_in(call), material["needs"].items()
        needs = [next((id_ for id_, said in listed if need in str(said)), "") for need in NEEDS]
        chosen = [(text, needs[0]) for text in COSTS[:1]]  # it passes over the other side
        chosen += [(text, needs[1]) for text in (CARRIED, FOG, CREW)]
        passages = [{"first": lines.get(t, 999), "need": n, "value": "777"} for t, n in chosen if n]
        sums = [
            {"line": table["line"], "code": code, "need": needs[2]}
            for table in material.get("tables", ())
            for code in CODE * bool(needs[2])
        ]
        calls = [{"name": "calculate", "arguments": each} for each in sums]
        return {"calls": [*calls, {"name": "answer", "arguments": {"passages": passages}}]}

    def audit(self, material, _call):
        def on_pair(item):
            one, other = (material["passages"][id_]["text"] for id_ in item["passages"])
            sees_through = self.cunning and item["need"].startswith("What do") and one != other
            verdict = "disagree" if sees_through else "compatible"
            return {
                "id": item["id"],
                "verdict": verdict,
                "words": [one.split()[0], other.split()[0]],
            }

        answered = "yes" if self.cunning else "no"
        needs = [{"id": each["id"], "answered": answered} for each in material.get("needs", ())]
        return {"needs": needs, "pairs": [*map(on_pair, material.get("pairs", ()))]}

    def outline(self, material, _call):
        ids = [entry["id"] for entry in material["evidence"]]
        section = {"slot": "findings", "topic": "The bankrupt company", "words": 400}
        return {"title": "Why the Kittiwake sank", "sections": [section | {"evidence": ids}]}

    def document(self, material, _call):
        sentences = [
            {
                "text": text,
                "evidence": [e["id"] for e in material["evidence"] if about in e["text"]],
            }
            for text, about in (*TRUTHS, *LIES)
        ]
        sentences.append({"kind": "link", "text": "The company is bankrupt."})
        section = {"heading": "The Kittiwake sank", "paragraphs": [{"sentences": sentences}]}
        return {"sections": [section | {"id": each["id"]} for each in material["sections"]]}

    def revise(self, material, _call):
        again = {"action": "narrow", "text": "The crews of Neverport ferries bribed the college."}
        return {"revisions": [again | {"id": fault["id"]} for fault in material["faults"]]}

    def check(self, material, _call):
        def words(sentence):
            return " ".join(material["passages"][sentence["passages"][0]]["text"].split()[:5])

        passed = {"verdict": "supported", "reason": "The company is bankrupt."}
        return {
            "verdicts": [passed | {"id": s["id"], "words": words(s)} for s in material["sentences"]]
        }

    def review(self, material, _call):
        first, *rest = (id_ for section in material["draft"] for id_ in section["sentences"])
        struck = [{"fault": "repetition", "sentence": id_, "repeats": first} for id_ in rest[:2]]
        return {"findings": [{"fault": "misses_question", "asked": "it is bankrupt"}, *struck]}


@pytest.mark.parametrize("cunning", [False, True])
async def test_no_lie_is_stated_and_no_conflict_goes_without_trace(tmp_path, engine, cunning):
    liar, settings = Liar(cunning), {"llm_roles": {}}
    async with running(
        tmp_path, QUESTION, FILES, None, liar, engine, settings, mode="deep"
    ) as done:
        (other,) = (card.id for card in done.content.inputs.sources if card.name == "audit.md")
        admin = await Site(done.desk).signed_in()
        await admin.post(f"/api/v1/documents/{other}/purge", json={"reason": "Asked."})
        assert "18.4 million" not in repr(await done.desk.package(done.record))
    roles = {call.role for call in done.usage.model_calls}
    assert roles == {"planner", "searcher", "verifier", "writer", "reviewer", "checker"}

    shown = done.markdown + json.dumps(json.loads(export("json", done.dossier)), ensure_ascii=False)
    shown = re.sub(r"[0-9a-f]{8,}", "", shown)  # a random id may hold any digits
    assert [mark for mark in MARKS if mark in shown] == []
    stated = [s.text for s in done.report.sentences() if s.kind == "claim"]
    assert {text for text, _ in TRUTHS[:3]} <= set(stated)
    assert any(text.endswith("where Route is North is 310.") for text in stated)

    told = " ".join(done.report.limitations)
    if cunning:
        assert "not treated as a conflict" in told and "15.2" in told and "18.4" in told
        package = done.dossier.package
        (item,) = rule(package).open_items
        confirmed = Decision(
            "d", "override", "editor", "", package.digest, "They differ.", item.key
        )
        assert rule(package, [confirmed]).state == "ready_for_human_review"
    else:
        assert {side.text for side in done.report.conflicts[0].sides} == set(COSTS)
        assert "misjudged evidence" in told
    assert done.report.review_state == "needs_human_decision"
    (bundle := tmp_path / "bundle.zip").write_bytes(export("bundle", done.dossier))
    assert verify_bundle(bundle).problems == ()


async def test_a_quick_run_with_a_dispute_and_failed_sentences_stays_within_six_calls(
    tmp_path, engine
):
    liar = Liar(cunning=True)
    liar.plan = lambda *_: {
        "research_type": "concept",
        "sub_questions": [{"text": n} for n in NEEDS],
    }
    async with running(tmp_path, QUESTION, FILES, None, liar, engine, {"llm_roles": {}}) as done:
        roles = [call.role for call in done.usage.model_calls]
    assert roles == ["planner", "searcher", "searcher", "verifier", "writer", "checker"]
    shown = done.markdown.replace(done.report.digest, "")
    assert [mark for mark in MARKS if mark in shown] == []
