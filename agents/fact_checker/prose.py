"""The two kinds of sentence that are checked through others: table heads and derived figures."""

from factdesk.agents.tools.derivation import derive
from factdesk.contracts.draft import Draft, Sentence
from factdesk.contracts.errors import BadInput
from factdesk.contracts.tables import cells_of
from factdesk.contracts.templates import Words
from factdesk.contracts.work import CheckRequest

RECOMPUTED = Words(
    "已用原文中的数字重新计算，结果一致。", "This was worked out again from the source's figures."
)


def checked_heads(draft: Draft) -> set[str]:
    """The heads whose every word is part of a cell's claim."""
    heads = set()
    for section in draft.sections:
        texts = {sentence.id: sentence.text for sentence in section.sentences}
        kinds = {sentence.id: sentence.kind for sentence in section.sentences}
        for rows in (block.rows for block in section.blocks):
            for cell in (c for c in cells_of(rows, texts) if kinds[c.sentence_id] == "claim"):
                above_and_beside = (rows[0][cell.column], rows[cell.row][0])
                heads |= {id_ for id_ in above_and_beside if kinds[id_] == "frame"}
    return heads


def operand_passages(request: CheckRequest, sentence: Sentence) -> str:
    """What is left to check of a sum that comes out the same again: that the sources say this.

    Empty for any other sentence, which is then checked as it stands.
    """
    if sentence.derivation is None:
        return ""
    passages = {claim.id: claim.text for claim in request.claims if claim.id in sentence.claim_ids}
    try:
        recomputed = derive(sentence.derivation, passages, request.draft.language)
    except BadInput:
        return ""
    return "\n".join(passages.values()) if recomputed == sentence.text else ""
