"""A section from top to bottom. A run of quotes names its source once, and each new setting."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from msgspec.structs import replace

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import Basis, ReportBlock, ReportSection, ReportSentence
from factdesk.gateway.render.text import unwrap


@dataclass(frozen=True)
class SubHeading:
    text: str


@dataclass(frozen=True)
class Opening:
    """Names the source of the quotes that follow."""

    text: str
    basis: Basis | None  # if they all have the same


@dataclass(frozen=True)
class Correction:
    """Stands before the quote that shows the question to be wrong."""

    text: str


@dataclass(frozen=True)
class Changes:
    sentences: tuple[ReportSentence, ...]  # each with an amendment


@dataclass(frozen=True)
class InRun:
    """What is left to say of a quote whose source has been named."""

    setting: str
    labelled: bool


Piece = SubHeading | Opening | Correction | Changes | ReportBlock


@dataclass
class Flow:
    pieces: list[Piece] = field(default_factory=list)  # no block among them has a title
    in_run: dict[str, InRun] = field(default_factory=dict)  # by sentence id
    topics: dict[str, str] = field(default_factory=dict)  # a part's name, where no heading has it


def flow_of(section: ReportSection, say: Phrases) -> Flow:
    sentences = {sentence.id: sentence for sentence in section.sentences}
    flow = Flow(topics=_topics(section, sentences))
    headed = {
        block.sentence_ids[0] for block in section.blocks if block.title and block.sentence_ids
    }
    openings: dict[str, Opening] = {}
    above_heading: set[str] = set()
    for run in _runs(section, sentences):
        openings[run[0].id] = _opened(run, headed, flow.in_run, say)
        if any(sentence.id in headed for sentence in run[1:]):
            above_heading.add(run[0].id)
    for block in section.blocks:
        first = next(iter(block.sentence_ids), "")
        if first in above_heading:
            flow.pieces.append(openings.pop(first))
        if block.title:
            flow.pieces.append(SubHeading(unwrap(block.title)))
        flow.pieces += _split(replace(block, title=""), sentences, openings, say)
    return flow


def _stand_apart(block: ReportBlock, sentences: Mapping[str, ReportSentence]) -> bool:
    """Whether its sentences are items or quotes, and no prose."""
    ids = block.sentence_ids
    all_quoted = len(ids) == 1 or all(sentences[id_].quoted for id_ in ids)
    return block.kind == "list" or (block.kind == "paragraph" and all_quoted)


def _runs(
    section: ReportSection, sentences: Mapping[str, ReportSentence]
) -> Iterator[list[ReportSentence]]:
    def source(id_: str) -> str:
        s = sentences.get(id_)
        return (
            s.attributed_to
            if s and (s.quoted or s.derived) and not (s.amendment or s.corrects)
            else ""
        )

    ids = (
        id_
        for b in section.blocks
        for id_ in (b.sentence_ids if _stand_apart(b, sentences) else [""])
    )
    for name, same in groupby(ids, source):
        if name and len(run := [sentences[id_] for id_ in same]) > 1:
            yield run


def _opened(
    run: Sequence[ReportSentence], headed: set[str], in_run: dict[str, InRun], say: Phrases
) -> Opening:
    one_setting = len({sentence.setting for sentence in run}) == 1
    one_basis = len({(sentence.basis, sentence.verdict) for sentence in run}) == 1
    one_basis &= run[0].verdict == "supported"
    last = ""
    for sentence in run:
        told = one_setting or (sentence.setting == last and sentence.id not in headed)
        in_run[sentence.id] = InRun("" if told else sentence.setting, not one_basis)
        last = sentence.setting
    text = run[0].attribution if one_setting else run[0].attributed_to
    return Opening(unwrap(text), run[0].basis if one_basis else None)


def _topics(section: ReportSection, sentences: Mapping[str, ReportSentence]) -> dict[str, str]:
    if any(block.title for block in section.blocks):
        return {}
    parts = [
        sentences[id_]
        for b in section.blocks
        if _stand_apart(b, sentences)
        for id_ in b.sentence_ids
    ]
    firsts = [next(same) for _, same in groupby(parts, lambda sentence: sentence.part)]
    return {s.id: s.part for s in firsts if s.part not in s.text and len(firsts) > 1}


def _split(
    block: ReportBlock,
    sentences: Mapping[str, ReportSentence],
    openings: Mapping[str, Opening],
    say: Phrases,
) -> Iterator[Piece]:
    """A list is cut wherever a line goes between its items. Its numbers run on."""
    if not (_stand_apart(block, sentences) and block.sentence_ids):
        yield block
        return
    cuts: list[list[ReportSentence]] = []
    for each in (sentences[id_] for id_ in block.sentence_ids):
        alike = cuts and bool(cuts[-1][0].amendment) == bool(each.amendment)
        if not alike or each.id in openings or each.corrects:
            cuts.append([])
        cuts[-1].append(each)
    number = block.first_number
    for cut in cuts:
        if cut[0].corrects:
            yield Correction(say("correction", words=unwrap(cut[0].corrects)))
        if cut[0].id in openings:
            yield openings[cut[0].id]
        ids = tuple(sentence.id for sentence in cut)
        whole = replace(block, sentence_ids=ids, first_number=number)
        yield Changes(tuple(cut)) if cut[0].amendment else whole
        number = number and number + len(cut)
