"""What the audit finds in a draft reaches the gate when the draft is kept."""

from factdesk.agents.models.client import Models
from factdesk.gateway.audit.draft import audit_draft
from factdesk.gateway.services.manuscripts import import_manuscript
from tests.agents.evidence.support import StandIn
from tests.runtime_support import bench

RULES = "# Harbour Rules\n\nArticle 1. {}\n\nArticle 2. Mooring is free on Sundays in the summer."
FILES = {
    "council.md": "The Osprey bridge cost 7.4 million pounds. It has two lanes for cars.",
    "auditor.md": "The Osprey bridge cost 9.1 million pounds.",
    "rules_2016.md": "---\ndate: 2016\n---\n" + RULES.format("Owners must apply on paper."),
    "rules_2023.md": "---\ndate: 2023\n---\n" + RULES.format("All business is done online."),
}
DRAFT = b"""# Note

The Osprey bridge cost 7.4 million pounds. Owners must apply on paper.
According to the Harbour Rules, mooring is free on Sundays in the summer.
Cars have two lanes. We recommend a review by June 2027.
"""


async def test_a_kept_draft_has_the_audits_verdicts_and_its_conflict(tmp_path):
    engine = StandIn((0.99, 0.005, 0.005))
    async with bench(tmp_path, engine) as kept:
        library = await kept.desk.libraries.create(kept.user, "library")
        await kept.upload(library.id, FILES)
        sources = await kept.desk.libraries.current_sources(kept.user, library.id)
        audit = await audit_draft("note.md", DRAFT, sources, Models(engine), None)
        record = await import_manuscript(
            kept.desk, engine, kept.user, "note.md", DRAFT, (library.id,)
        )
        await kept.drain()
        report = await kept.report(record)
    judged = [(s.text, s.verdict, s.verdict_basis) for s in report.sentences() if s.verdict]
    assert judged == [(s.text, s.verdict, s.basis) for s in audit.sentences]
    assert [verdict for _, verdict, _ in judged] == ["supported", "narrow", *["supported"] * 2]
    assert {"conflict", "verdict"} <= {item.kind for item in report.open_items}
    assert len(report.conflicts[0].sides) == 2 and report.on_one_reader == 1
