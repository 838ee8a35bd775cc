"""A map from sources, and from a report's checked claims. Pure: it asks no service and no model."""

from collections.abc import Mapping, Sequence

from factdesk.agents.maps.aliases import alias_table
from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.citations import draw_citations
from factdesk.agents.maps.documents import date_documents, draw_documents, list_documents
from factdesk.agents.maps.findings import (
    Mark,
    draw_findings,
    draw_topics,
    findings_of,
    with_marks,
    without_fragments,
)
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
    builder: MapBuilder,
    sources: Sequence[Source],
    report: Content | None = None,
    citations: Sequence[Cites] = (),
    aliases: Sequence[Alias] | None = None,
    marks: Mapping[str, Mark] | None = None,
) -> MapBuilder:
    """With a report, the map keeps to what bears on it; with none, it shows all that they hold."""
    aliases = list(alias_table({}).values()) if aliases is None else aliases
    builder.works = works = works_of(sources)
    papers = [work for work in works if work.abstract]
    findings = with_marks(findings_of(report), marks or {}) if report else []
    findings = without_fragments(builder, findings, papers)
    focus = "\n".join(finding.text for finding in findings) if report else None
    offers = {work.id: offer for work in papers if (offer := offer_of(work, aliases))}
    names = {id_: offer.name for id_, offer in offers.items()}
    defined = {work.id: [] if work.abstract else terms_of(work) for work in works}

    draw_documents(builder, works)
    draw_rules(builder, works, focus)
    draw_citations(builder, papers, citations, names)
    if report:
        draw_findings(builder, report, findings, works)
    draw_terms(builder, works, defined, focus)
    draw_themes(builder, papers if report else works, names, in_graph=not report)
    list_documents(builder, works, defined, offers, in_depth=not report)
    draw_methods(builder, papers, offers, aliases)
    date_documents(builder, works, offers, in_depth=not report)
    if report:
        draw_topics(builder, report, findings)
    if long := sum(len(source.document.text) > READ_CHARACTERS for source in sources):
        builder.note("note_long", count=long, characters=READ_CHARACTERS)
    return builder


def sketch(
    builder: MapBuilder, sources: Sequence[Source], finds: Mapping[str, Sequence[str]]
) -> None:
    """The first strokes of a report's map, before there is a report: the documents alone.

    `finds` has the ids of each sub-question's sources, if the question has several.
    """
    works = works_of(sources)
    draw_documents(builder, works)
    draw_rules(builder, works, "")
    draw_citations(builder, [work for work in works if work.abstract], (), {})
    date_documents(builder, works, {}, in_depth=False)
    for part, ids in (finds or {builder.say("sources"): [w.card.id for w in works]}).items():
        parent = builder.branch(ROOT, part)
        for work in (work for work in works if work.card.id in ids):
            builder.branch(parent, work.label, [work.ground()], node=work.id)


def cited_ids(report: Content) -> list[str]:
    """The sources that a report's map is built from."""
    return list(dict.fromkeys(c.source_id for f in findings_of(report) for c in f.citations))
