"""What takes the place of an editor's choice that has lapsed in a section which is kept."""

from collections.abc import Iterator

from msgspec.structs import replace

from factdesk.agents.roles.supervisor.revising import kept_sections
from factdesk.contracts import placing
from factdesk.contracts.draft import Outline, OutlineSection, Section, claims_cited
from factdesk.contracts.item_keys import conflict_key
from factdesk.contracts.orders import Revision
from factdesk.contracts.work import Verified


def vacancies(
    revision: Revision, fresh: Outline, verified: Verified
) -> Iterator[tuple[str, OutlineSection]]:
    """Each such sentence's id, with what the fresh outline has there on its question."""
    standing, kept = set(map(conflict_key, verified.conflicts)), kept_sections(revision)
    parts = {conflict_key(c): c.sub_question_id for c in revision.base.unknowns.conflicts}
    cited = claims_cited(kept.values())
    for offered in (section for section in fresh.sections if section.id in kept):
        lapsed = (s for s in kept[offered.id].sentences if s.settles not in ("", *standing))
        for part, sentence in {parts.get(s.settles): s for s in lapsed}.items():
            groups = tuple(g for g in offered.groups if g.sub_question_id == part)
            ids = tuple(id_ for group in groups for id_ in group.claim_ids if id_ not in cited)
            plain = OutlineSection(offered.id, offered.title, offered.purpose, ids, groups=groups)
            if (wanted := plain.only(ids)).groups:
                yield sentence.id, replace(wanted, conflict_ids=offered.conflict_ids)


def filled(section: Section, sentence_id: str, written: Section) -> Section:
    present = {sentence.id for sentence in section.sentences}
    for sentence in (each for each in written.sentences if each.id not in present):
        section = placing.beside(section, sentence, sentence_id)
    return section
