"""A map from sources, and from a report's checked claims. Pure: it asks no service and no model."""

from collections.abc import Mapping, Sequence

from factdesk.agents.maps.aliases import alias_table
from factdesk.agents.maps.canvas import Canvas
from factdesk.agents.maps.citations import draw_citations
from factdesk.agents.maps.documents import date_documents, draw_documents, list_documents
from factdesk.agents.maps.findings import Mark, draw_findings, draw_topics, findings_of, with_marks
from factdesk.agents.maps.methods import draw_methods, offer_of
from factdesk.agents.maps.rules import draw_rules
from factdesk.agents.maps.terms import draw_terms, terms_of
from factdesk.agents.maps.themes import draw_themes
from factdesk.agents.maps.works import READ_CHARACTERS, works_of
from factdesk.agents.sources.papers.paper import Cites
from factdesk.contracts.maps.model import Alias
from factdesk.contracts.maps.tree import ROOT
from factdesk.contracts.package import Content
from factdesk.contracts.sources import Source


def survey(
    canvas: Canvas,
    sources: Sequence[Source],
    report: Content | None = None,
    citations: Sequence[Cites] = (),
    aliases: Sequence[Alias] | None = None,
    marks: Mapping[str, Mark] | None = None,
) -> Canvas:
    """With a report, the map keeps to what bears on it; with none, it shows all that they hold."""
    aliases = list(alias_table({}).values()) if aliases is None else aliases
    works = works_of(sources)
    papers = [work for work in works if work.abstract]
    findings = with_marks(findings_of(report), marks or {}) if report else []
    focus = "\n".join(finding.text for finding in findings) if report else None
    offers = {work.id: offer for work in papers if (offer := offer_of(work, aliases))}
    names = {id_: offer.name for id_, offer in offers.items()}
    defined = {work.id: [] if work.abstract else terms_of(work) for work in works}

    draw_documents(canvas, works)
    draw_rules(canvas, works, focus)
    draw_citations(canvas, papers, citations, names)
    if report:
        draw_findings(canvas, report, findings, works)
    draw_terms(canvas, works, defined, focus)
    draw_themes(canvas, papers if report else works, names, in_graph=not report)
    list_documents(canvas, works, defined, offers, in_depth=not report)
    draw_methods(canvas, papers, offers, aliases)
    date_documents(canvas, works, offers, in_depth=not report)
    if report:
        draw_topics(canvas, report, findings)
    if long := sum(len(source.document.text) > READ_CHARACTERS for source in sources):
        canvas.note("note_long", count=long, characters=READ_CHARACTERS)
    return canvas


def sketch(canvas: Canvas, sources: Sequence[Source], finds: Mapping[str, Sequence[str]]) -> None:
    """The first strokes of a report's map, before there is a report: the documents alone.

    `finds` has the ids of each sub-question's sources, if the question has several.
    """
    works = works_of(sources)
    draw_documents(canvas, works)
    draw_rules(canvas, works, "")
    draw_citations(canvas, [work for work in works if work.abstract], (), {})
    date_documents(canvas, works, {}, in_depth=False)
    for part, ids in (finds or {canvas.say("sources"): [w.card.id for w in works]}).items():
        parent = canvas.branch(ROOT, part)
        for work in (work for work in works if work.card.id in ids):
            canvas.branch(parent, work.label, [work.ground()], node=work.id)


def cited_ids(report: Content) -> list[str]:
    """The sources that a report's map is built from."""
    return list(dict.fromkeys(c.source_id for f in findings_of(report) for c in f.citations))
