"""Lays a model's paragraphs out under the outline's headings, with quotes for what it left out."""

import re
from collections.abc import Iterator, Sequence

from factdesk.agents.evidence.wording import content_terms
from factdesk.agents.llm.failures import BadReply
from factdesk.agents.llm.replies import parse
from factdesk.agents.roles.writer.prose.material import POINTERS, Material, is_open
from factdesk.agents.roles.writer.prose.sentences import Sieve, sentence_text
from factdesk.agents.roles.writer.prose.shapes import Offered, Paragraph, Prose
from factdesk.agents.roles.writer.write import frame, quote, titled
from factdesk.agents.text.sentences import sentences
from factdesk.contracts.draft import Layout, Section, Sentence

MOST_SENTENCES = 60
MOST_JUDGEMENTS = 8

_KEY = re.compile(r"\bE\d{1,3}\b")


def read_prose(reply: str, material: Material, *, last: bool) -> Prose:
    """If it is prose and not JSON on every try, its sentences are taken as facts to be checked."""
    try:
        return parse(reply, Prose)
    except BadReply:
        if not last or "{" in reply:
            raise
    offered = [
        Offered(text=text, evidence=_KEY.findall(text) or _nearest(text, material))
        for text in sentences(reply)[:MOST_SENTENCES]
    ]
    if not any(each.evidence for each in offered):
        raise BadReply("it holds no JSON object")
    return Prose(paragraphs=[Paragraph(sentences=offered)])


def _nearest(text: str, material: Material) -> list[str]:
    words = content_terms(text)
    shared = {claim.id: len(words & content_terms(claim.text)) for claim in material.offered}
    best = max(shared, key=shared.__getitem__)
    return [material.keys[best]] if shared[best] else []


def lay_out(prose: Prose, sieve: Sieve) -> Section:
    material = sieve.material
    request, outlined = material.request, material.request.section
    written = _sifted(prose, sieve)
    stated = {c for _, each in written for s in each if s.kind == "claim" for c in s.claim_ids}
    skipped = {claim.id for key in prose.skip for claim in material.cited([key]) or ()}

    kept: list[Sentence] = []
    blocks: list[Layout] = []
    for at, group in enumerate(material.groups):
        runs = [each for home, each in written if home == at]
        notes = [note for note in group.notes if not (runs and note in POINTERS)]
        # A model may pass over a passage, but not over the answer, nor leave a heading bare.
        firm = group.claim_ids if outlined.form == "answer" else group.claim_ids[: not runs]
        owed = [c for c in group.claim_ids if c not in stated and (c in firm or c not in skipped)]
        facts = [[s for s in run if s.kind == "claim"] for run in runs]
        facts += [[quote(request, material.claims[id_])] for id_ in owed]
        facts.append([frame(request, group, note) for note in notes])
        judgements = [s for run in runs for s in run if s.kind == "judgement"]
        kept += [*(sentence for run in facts for sentence in run), *judgements]
        blocks += titled(group.title, _blocks(facts, judgements))
    return Section(outlined.id, outlined.title, tuple(kept), tuple(blocks))


def _blocks(
    facts: Sequence[Sequence[Sentence]], judgements: Sequence[Sentence]
) -> Iterator[Layout]:
    """Judgements stand apart, so that nobody reads one as the next fact."""
    yield from (Layout("paragraph", tuple(s.id for s in run)) for run in facts if run)
    if judgements:
        yield Layout(
            "list" if len(judgements) > 1 else "paragraph", tuple(s.id for s in judgements)
        )


def _sifted(prose: Prose, sieve: Sieve) -> list[tuple[int, list[Sentence]]]:
    """Each paragraph that has something left, with the index of its group."""
    material = sieve.material
    seen = material.reserved
    written: list[tuple[int, list[Sentence]]] = []
    judgements = 0
    for paragraph in prose.paragraphs:
        runs: dict[int, list[Sentence]] = {}
        for offered in paragraph.sentences[: max(MOST_SENTENCES - sieve.offered, 0)]:
            for sentence in _sentences(offered, sieve):
                home = _home(paragraph.part, sentence, material)
                judgements += sentence.kind == "judgement"
                too_many = sentence.kind == "judgement" and judgements > MOST_JUDGEMENTS
                if home is not None and sentence.text not in seen and not too_many:
                    seen.add(sentence.text)
                    runs.setdefault(home, []).append(sentence)
        written += runs.items()
    return written


def _sentences(offered: Offered, sieve: Sieve) -> list[Sentence]:
    text, cited = sentence_text(offered.text), sieve.material.cited(offered.evidence) or []
    if offered.kind == "judgement":
        return list(filter(None, [sieve.judgement(text, cited)]))
    if not (fact := sieve.fact(text, cited)):
        return []
    derived = sieve.derived(offered.calculate, cited) if offered.calculate else None
    return [fact, derived] if derived else [fact]


def _home(part: str, sentence: Sentence, material: Material) -> int | None:
    """The part that the model names, else the one that its evidence is about."""
    open_ = {f"P{at + 1}": at for at, group in enumerate(material.groups) if is_open(group)}
    about = {id_ for c in sentence.claim_ids for id_ in material.claims[c].sub_question_ids}
    fitting = (at for at in open_.values() if material.groups[at].sub_question_id in (*about, ""))
    cited = set(sentence.claim_ids)
    nearest = min(
        fitting, key=lambda at: cited.isdisjoint(material.groups[at].claim_ids), default=None
    )
    return open_.get(part.strip().upper(), nearest)
