"""The Writer in quote mode: it orders the sources' own sentences and says whose they are."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from factdesk.agents.roles.writer.attribution import attribution
from factdesk.agents.roles.writer.frames import FRAMES
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import Group, Layout, Note, Section, Sentence
from factdesk.contracts.work import WriteRequest, Written


async def write(request: WriteRequest) -> Written:
    if request.previous is None:
        return Written(compose(request, withdrawn=()))
    return Written(_mend(request, request.previous))


def compose(request: WriteRequest, withdrawn: Collection[str]) -> Section:
    section = request.section
    claims = {claim.id: claim for claim in request.claims}
    sentences: list[Sentence] = []
    blocks: list[Layout] = []
    for group in groups_of(request):
        kept = [id_ for id_ in group.claim_ids if id_ not in withdrawn]
        quotes = [quote(request, claims[id_]) for id_ in kept]
        emptied: tuple[Note, ...] = ("withdrawn",) if group.claim_ids and not kept else ()
        frames = [frame(request, group, note) for note in (*emptied, *group.notes)]
        sentences += quotes + frames
        blocks += titled(group.title, _blocks(quotes, frames, numbered=section.numbered))
    if section.for_author:
        blocks.append(Layout("placeholder", text=section.for_author))
    return Section(section.id, section.title, tuple(sentences), tuple(blocks), tuple(withdrawn))


def groups_of(request: WriteRequest) -> tuple[Group, ...]:
    return request.section.groups or (Group(claim_ids=request.section.claim_ids),)


def titled(title: str, blocks: Iterable[Layout]) -> list[Layout]:
    return [replace(block, title="" if at else title) for at, block in enumerate(blocks)]


def _blocks(quotes: list[Sentence], frames: list[Sentence], *, numbered: bool) -> Iterator[Layout]:
    if quotes and numbered:
        yield Layout("list", tuple(each.id for each in quotes), numbered=True)
    else:
        # Quotes from different places would read as one passage if they shared a paragraph.
        yield from (Layout("paragraph", (each.id,)) for each in quotes)
    if frames:
        yield Layout("paragraph", tuple(each.id for each in frames))


def quote(request: WriteRequest, claim: Claim, *, always_attributed: bool = False) -> Sentence:
    quoted_from = claim.citations[0].source_id if claim.citations else None
    card = next((card for card in request.sources if card.id == quoted_from), None)
    language = request.task.report_language
    whose = attribution(claim, card, language, always=always_attributed) if card else ""
    return Sentence(f"{request.section.id}-{claim.id}", "claim", claim.text, (claim.id,), whose)


def frame(request: WriteRequest, group: Group, note: Note) -> Sentence:
    id_ = "-".join(filter(None, (request.section.id, group.sub_question_id, note)))
    text = FRAMES[note].of(request.task.report_language)
    return Sentence(id_, "frame", text, sub_question_id=group.sub_question_id)


def _mend(request: WriteRequest, previous: Section) -> Section:
    """A quote cannot be reworded, so a faulted one is attributed afresh or taken out."""
    findings = [finding for finding in request.findings if not finding.closed]
    attribute = {f.sentence_id for f in findings if f.check in ("unattributed", "undated_figure")}
    remove = {f.sentence_id for f in findings if f.check in ("out_of_scope", "repetition")}
    remove |= {v.sentence_id for v in request.verdicts if v.verdict != "supported"}
    allowed = {claim.id: claim for claim in request.claims}

    kept: dict[str, Sentence] = {}
    for sentence in previous.sentences:
        if sentence.id in remove or not allowed.keys() >= set(sentence.claim_ids):
            continue
        kept[sentence.id] = sentence
        if sentence.id in attribute and sentence.claim_ids:
            fresh = quote(request, allowed[sentence.claim_ids[0]], always_attributed=True)
            kept[sentence.id] = replace(sentence, attribution=fresh.attribution)

    cited = {id_ for sentence in kept.values() for id_ in sentence.claim_ids}
    faulted = [id_ for s in previous.sentences if s.id in remove for id_ in s.claim_ids]
    withdrawn = [id_ for id_ in dict.fromkeys((*previous.withdrawn, *faulted)) if id_ not in cited]
    if any(finding.check in ("unanswered", "missing_section") for finding in findings):
        whole = compose(request, withdrawn)
        return replace(whole, sentences=tuple(kept.get(s.id, s) for s in whole.sentences))
    return replace(without_the_rest(request, previous, kept), withdrawn=tuple(withdrawn))


def without_the_rest(
    request: WriteRequest, previous: Section, kept: dict[str, Sentence]
) -> Section:
    """Keeps the layout. A sub-heading that loses all its quotes says so, rather than vanish."""
    before = {sentence.id: sentence for sentence in previous.sentences}
    group_of = {id_: group for group in groups_of(request) for id_ in group.claim_ids}
    frames: dict[str, Sentence] = {}
    blocks: list[Layout] = []
    for run in _under_one_heading(previous.blocks):
        claim_ids = [
            c for block in run for id_ in block.sentence_ids for c in before[id_].claim_ids
        ]
        left = [trimmed for block in run if (trimmed := _trim(block, kept))]
        lost = next((group_of[id_] for id_ in claim_ids if id_ in group_of), None)
        if lost and not any(kept[id_].claim_ids for block in left for id_ in block.sentence_ids):
            told = frame(request, lost, "withdrawn")
            frames[told.id] = told
            left.insert(0, Layout("paragraph", (told.id,)))
        blocks += titled(run[0].title, left)
    sentences = kept | frames
    order = dict.fromkeys((*(id_ for block in blocks for id_ in block.sentence_ids), *sentences))
    return replace(previous, sentences=tuple(sentences[id_] for id_ in order), blocks=tuple(blocks))


def _under_one_heading(blocks: Sequence[Layout]) -> list[list[Layout]]:
    runs: list[list[Layout]] = []
    for block in blocks:
        if block.title or not runs:
            runs.append([])
        runs[-1].append(block)
    return runs


def _trim(block: Layout, kept: Collection[str]) -> Layout | None:
    ids = tuple(id_ for id_ in block.sentence_ids if id_ in kept)
    rows = tuple(tuple(id_ if id_ in kept else "" for id_ in row) for row in block.rows)
    return replace(block, sentence_ids=ids, rows=rows) if ids or rows or block.text else None
