"""Where the sentence that settles a conflict stands in a draft: under the question it answers."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from factdesk.contracts.draft import Layout, Section, Sentence
from factdesk.contracts.task import SubQuestion


def without(section: Section, sentence_ids: Collection[str]) -> Section:
    """A sub-heading goes with the last block under it."""
    if not any(sentence.id in sentence_ids for sentence in section.sentences):
        return section
    blocks, heading = [], ""
    for block in section.blocks:
        ids = tuple(id_ for id_ in block.sentence_ids if id_ not in sentence_ids)
        rows = tuple(tuple("" if i in sentence_ids else i for i in row) for row in block.rows)
        heading = block.title or heading
        if ids or rows or block.text:
            blocks.append(replace(block, sentence_ids=ids, rows=rows, title=heading))
            heading = ""
    rest = tuple(sentence for sentence in section.sentences if sentence.id not in sentence_ids)
    return replace(section, sentences=rest, blocks=tuple(blocks))


def beside(section: Section, sentence: Sentence, neighbour_id: str) -> Section:
    """Just before that sentence of the section; in a table, in its cell."""
    blocks = []
    for block in section.blocks:
        ids = list(block.sentence_ids)
        if neighbour_id in ids:
            ids.insert(ids.index(neighbour_id), sentence.id)
        rows = tuple(tuple(sentence.id if i == neighbour_id else i for i in r) for r in block.rows)
        blocks.append(replace(block, sentence_ids=tuple(ids), rows=rows))
    sentences = list(section.sentences)
    sentences.insert([each.id for each in sentences].index(neighbour_id), sentence)
    return replace(section, sentences=tuple(sentences), blocks=tuple(blocks))


def under_its_question(
    section: Section, sentence: Sentence, part_id: str, parts: Sequence[SubQuestion]
) -> Section:
    """Moves or adds it. The question gets a sub-heading, in the plan's order, if it has lost it."""
    ids = [part.id for part in parts]
    questions = [part.text for part in parts[ids.index(part_id) :]] if part_id in ids else []
    blocks = list(without(section, [sentence.id]).blocks)
    titles = [block.title for block in blocks]
    if questions and questions[0] in titles:
        at = titles.index(questions[0])
        blocks[at] = replace(blocks[at], title="")
    else:
        at = next((n for n, title in enumerate(titles) if title in questions), len(blocks))
    titled = len(parts) > 1 and questions and questions[0] not in section.title
    at = at if titled else 0
    blocks.insert(at, Layout("paragraph", (sentence.id,), questions[0] if titled else ""))
    added = () if sentence in section.sentences else (sentence,)
    return replace(section, sentences=(*section.sentences, *added), blocks=tuple(blocks))
