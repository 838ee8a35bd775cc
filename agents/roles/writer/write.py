"""The Writer in quote mode: it orders the sources' own sentences and says whose they are."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from factdesk.agents.roles.writer.attribution import attribution
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import GRID, Group, Layout, Note, Section, Sentence
from factdesk.contracts.frames import cell_text, frame_text
from factdesk.contracts.phrases import phrase
from factdesk.contracts.task import SubQuestion
from factdesk.contracts.values import one_line
from factdesk.contracts.work import WriteRequest, Written


async def write(request: WriteRequest) -> Written:
    if request.previous is None:
        return Written(compose(request, withdrawn=()))
    return Written(_mend(request, request.previous))


def compose(request: WriteRequest, withdrawn: Collection[str]) -> Section:
    section = request.section
    if section.purpose == GRID:
        return replace(grid(request, withdrawn), withdrawn=tuple(withdrawn))
    claims = {claim.id: claim for claim in request.claims}
    groups = groups_of(request)
    whole = {need.id for need in request.plan.sub_questions if need.is_read_whole}
    answered = {g.sub_question_id for g in groups if set(g.claim_ids).difference(withdrawn)}
    sentences: dict[str, Sentence] = {}
    blocks: list[Layout] = []
    for group in groups:
        kept = [claims[id_] for id_ in group.claim_ids if id_ not in withdrawn]
        # A run of quotes names its source once, so none of them may go without.
        in_run = group.sub_question_id in whole
        quotes = [
            quote(request, c, always_attributed=in_run, under=group.title, in_run=in_run)
            for c in kept
        ]
        lost = group.claim_ids and group.sub_question_id not in answered
        notes: tuple[Note, ...] = ("withdrawn", *group.notes) if lost else group.notes
        told = (frame(request, group, note) for note in notes)
        frames = [each for each in told if each.id not in sentences]
        sentences.update((each.id, each) for each in (*quotes, *frames))
        laid_out = [*_blocks(quotes, kept, numbered=section.numbered, in_passages=in_run)]
        laid_out += [Layout("paragraph", tuple(each.id for each in frames))] if frames else []
        blocks += titled(group.title, laid_out)
    if section.for_author:
        blocks.append(Layout("placeholder", text=section.for_author))
    written = tuple(sentences.values())
    return Section(section.id, section.title, written, tuple(blocks), tuple(withdrawn))


def groups_of(request: WriteRequest) -> tuple[Group, ...]:
    return request.section.groups or (Group(claim_ids=request.section.claim_ids),)


def titled(title: str, blocks: Iterable[Layout]) -> list[Layout]:
    return [replace(block, title="" if at else title) for at, block in enumerate(blocks)]


def _blocks(
    quotes: Sequence[Sentence], claims: Sequence[Claim], *, numbered: bool, in_passages: bool
) -> Iterator[Layout]:
    ids = tuple(each.id for each in quotes)
    passages = [_passage(claim) if in_passages else ("", claim.id) for claim in claims]
    if any(claim.amendment for claim in claims):
        yield Layout("list", ids)
    elif ids and numbered:
        yield Layout("list", ids, numbered=True)
    else:
        # Quotes from different places would read as one passage if they shared a paragraph.
        for _, same in groupby(zip(passages, ids, strict=True), key=lambda pair: pair[0]):
            yield Layout("paragraph", tuple(id_ for _, id_ in same))


def _passage(claim: Claim) -> tuple[str, str]:
    """What it may share with its neighbours: an article, a speaker or a lower heading."""
    first, context = claim.citations[0], claim.context
    within = (
        context.headings[context.headings.index(claim.part) + 1 :]
        if claim.part in context.headings
        else ()
    )
    speaker = context.speaker and f"{context.speaker} {claim.part}"
    return first.source_id, first.locator.article or speaker or next(iter(within), claim.id)


def quote(
    request: WriteRequest,
    claim: Claim,
    *,
    always_attributed: bool = False,
    under: str = "",
    in_run: bool = False,
) -> Sentence:
    quoted_from = claim.citations[0].source_id if claim.citations else None
    card = next((card for card in request.sources if card.id == quoted_from), None)
    language = request.task.report_language
    whose = (
        attribution(claim, card, language, always=always_attributed, under=under, in_run=in_run)
        if card
        else ""
    )
    return Sentence(f"{request.section.id}-{claim.id}", "claim", claim.text, (claim.id,), whose)


def frame(request: WriteRequest, group: Group, note: Note) -> Sentence:
    language = request.task.report_language
    id_ = "-".join(filter(None, (request.section.id, group.sub_question_id, note)))
    about = one_line(group.about) if note in group.notes else ""
    lead = about and phrase("writer.about", language, about.rstrip("?？"))
    return Sentence(id_, "frame", frame_text(note, language), (), lead, group.sub_question_id)


def grid(request: WriteRequest, withdrawn: Collection[str]) -> Section:
    """Every cell is a quote or says why it is none. Rows and columns keep the plan's order."""
    section, language = request.section, request.task.report_language
    claims = {claim.id: claim for claim in request.claims}
    groups = {group.sub_question_id: group for group in section.groups}
    cells: dict[tuple[str, str], Sentence] = {}
    for need in (need for need in request.plan.sub_questions if need.is_cell):
        group = groups.get(need.id, Group())
        if kept := [id_ for id_ in group.claim_ids if id_ not in withdrawn]:
            cell = _cell(request, need, claims[kept[0]])
        else:
            notes: tuple[Note, ...] = (*group.notes, "withdrawn")
            note = next(note for note in notes if cell_text(note, language))
            id_, text = f"{section.id}-{need.id}-{note}", cell_text(note, language)
            cell = Sentence(id_, "frame", text, sub_question_id=need.id)
        cells.setdefault((need.row, need.column), cell)

    def heads(kind: str, texts: Iterable[str]) -> dict[str, Sentence]:
        numbered = enumerate(dict.fromkeys(texts), 1)
        return {t: Sentence(f"{section.id}-{kind}{n}", "frame", one_line(t)) for n, t in numbered}

    rows, columns = heads("row", (r for r, _ in cells)), heads("column", (c for _, c in cells))
    table = [[None, *columns.values()]]
    table += [[head, *(cells.get((row, c)) for c in columns)] for row, head in rows.items()]
    ids = tuple(tuple(each.id if each else "" for each in line) for line in table)
    sentences = tuple(each for line in table for each in line if each)
    return Section(section.id, section.title, sentences, (Layout("grid", rows=ids),))


def _cell(request: WriteRequest, need: SubQuestion, claim: Claim) -> Sentence:
    """A reader sees only its value, with the heads and the years that they asked for."""
    seen = replace(claim, text=claim.answer or claim.text)
    heads = " ".join((need.row, need.column, *map(str, need.years)))
    if f"{need.column}: {claim.answer}" in claim.text.replace("：", ": "):
        heads += f" {claim.text}"  # a table that is shown under its own heads needs no more dating
    quoted = quote(request, seen, always_attributed=True, under=heads)
    return replace(quoted, id=f"{request.section.id}-{need.id}-{claim.id}", text=claim.text)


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
    lacking = any(finding.check in ("unanswered", "missing_section") for finding in findings)
    if lacking or request.section.purpose == GRID:
        whole = compose(request, withdrawn)
        return replace(whole, sentences=tuple(kept.get(s.id, s) for s in whole.sentences))
    return replace(without_the_rest(request, previous, kept), withdrawn=tuple(withdrawn))


def without_the_rest(
    request: WriteRequest, previous: Section, kept: dict[str, Sentence]
) -> Section:
    """Keeps the layout. A need that loses all its quotes says so, rather than vanish."""
    before = {sentence.id: sentence for sentence in previous.sentences}
    group_of = {id_: group for group in groups_of(request) for id_ in group.claim_ids}
    still = (group_of.get(id_) for sentence in kept.values() for id_ in sentence.claim_ids)
    in_parts = {need.id for need in request.plan.sub_questions if need.is_read_whole}
    answered = {group.sub_question_id for group in still if group} & in_parts
    frames: dict[str, Sentence] = {}
    blocks: list[Layout] = []
    for run in _under_one_heading(previous.blocks):
        claim_ids = [
            c for block in run for id_ in block.sentence_ids for c in before[id_].claim_ids
        ]
        left = [trimmed for block in run if (trimmed := _trim(block, kept))]
        lost = next((group_of[id_] for id_ in claim_ids if id_ in group_of), None)
        emptied = not any(kept[id_].claim_ids for block in left for id_ in block.sentence_ids)
        if lost and emptied and lost.sub_question_id not in answered:
            told = frame(request, lost, "withdrawn")
            if told.id not in frames:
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
