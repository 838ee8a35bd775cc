"""Relations that a language model reads out of passages. Each must come with its sentence."""

from collections.abc import Sequence

from msgspec.structs import replace
from pydantic import BaseModel

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt
from factdesk.agents.llm.replies import parse, plain, strict_schema
from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.fragments import is_name
from factdesk.agents.maps.methods import DOUBT
from factdesk.agents.maps.phrases import comparable
from factdesk.agents.maps.whole_papers import draw_papers, has_full_text
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.maps.graph import EDGE_KINDS, node_kind
from factdesk.contracts.maps.model import Ground

MOST_SENTENCES = 120
MOST_RELATIONS = 30
SENTENCE_CHARACTERS = 600


class _Thing(BaseModel):
    name: str
    kind: str = "concept"


class _Relation(BaseModel):
    sentence: int
    subject: _Thing
    relation: str
    object: _Thing


class _Relations(BaseModel):
    relations: list[_Relation]


async def draw_proposals(builder: MapBuilder, chat: Chat) -> None:
    """The model chooses among numbered sentences, so it cannot make a quote up."""
    offered = sentences_on(builder)
    tallies = [await draw_papers(builder, chat)]
    tallies += [await _draw_relations(builder, chat, offered)] if offered else []
    refused, proposed = map(sum, zip(*tallies, strict=True))
    if refused:
        builder.note("note_refused", count=refused, whole=proposed)


async def _draw_relations(
    builder: MapBuilder, chat: Chat, offered: list[Ground]
) -> tuple[int, int]:
    """How many were refused, and how many were proposed."""
    instructions = prompts.fill("map", most=MOST_RELATIONS, relations=", ".join(EDGE_KINDS))

    def prompt_for(room: int) -> Prompt:
        while True:
            numbered = {str(at): ground.quote for at, ground in enumerate(offered, 1)}
            prompt = Prompt(instructions, prompts.material(sentences=numbered))
            if prompt.tokens <= room or len(offered) == 1:
                return prompt
            del offered[len(offered) * 3 // 4 :]

    reply = await chat.ask(
        prompt_for, lambda text, _last: parse(text, _Relations), strict_schema(_Relations)
    )
    proposed = reply.relations[:MOST_RELATIONS]
    return sum(not _drawn(builder, relation, offered) for relation in proposed), len(proposed)


def sentences_on(builder: MapBuilder) -> list[Ground]:
    """What the map quotes already: claims first, then contributions and definitions."""
    read_apart = {work.card.id for work in builder.works if has_full_text(work)}
    nodes = sorted(builder.nodes.values(), key=lambda node: node.kind != "claim")
    found = {}
    grounds = (ground for node in nodes for ground in node.sources[:2])
    for ground in (ground for ground in grounds if ground.source_id not in read_apart):
        for start, end in sentence_spans(ground.quote):
            sentence = replace(ground, quote=ground.quote[start:end])
            if ground.start is not None:
                sentence = replace(sentence, start=ground.start + start, end=ground.start + end)
            if end - start <= SENTENCE_CHARACTERS:
                found[sentence.quote] = sentence
    return list(found.values())[:MOST_SENTENCES]


def _drawn(builder: MapBuilder, proposed: _Relation, offered: Sequence[Ground]) -> bool:
    if not 0 < proposed.sentence <= len(offered) or proposed.relation not in EDGE_KINDS:
        return False
    ground, things = offered[proposed.sentence - 1], (proposed.subject, proposed.object)
    names = [plain(thing.name) for thing in things]
    one, other = keys = [comparable(name) for name in names]
    is_named = all(map(is_name, names))
    is_said = all(key in comparable(ground.quote) for key in keys) and one != other
    kinds = [node_kind(thing.kind) for thing in things]
    if not (is_named and is_said) or DOUBT.search(ground.quote) or {"paper", "claim"} & {*kinds}:
        return False
    ends = [
        builder.node(name, kind, [ground], origin="model")
        for name, kind in zip(names, kinds, strict=True)
    ]
    if not builder.are_joined(*ends):
        builder.edge((ends[0], ends[1]), EDGE_KINDS[proposed.relation], [ground], origin="model")
    return True
