"""What a source says of its own date, version and scope, for telling why sources differ."""

import re

from factdesk.agents.reading.statements import statements_in
from factdesk.contracts.documents import Document
from factdesk.contracts.passages import Statement

BLOCKS_AT_EACH_END = 40  # a document speaks of itself at its start and at its end

_IN_FORCE = re.compile(
    r"起(?:施行|实施|执行|生效)|同时废止|有效期至"
    r"|\b(?:takes? effect|(?:comes?|enters?) into force|effective (?:from|as of)|supersedes)\b",
    re.IGNORECASE,
)
_DATED = re.compile(
    r"\d{4}年.{0,80}(?:修订|修正|通过|发布|印发)\s*$"
    r"|\b(?:(?:last )?(?:updated|revised|published)(?: on)?|as of):? [^.]{0,20}\d{4}",
    re.IGNORECASE,
)
_SCOPE = re.compile(
    r"适用本(?:法|条例|办法|规定)|本(?:法|条例|办法|规定)适用于|\bThis \w+ applies to\b"
)


def about_itself(document: Document) -> list[Statement]:
    blocks = document.blocks
    ends = blocks[:BLOCKS_AT_EACH_END] + blocks[BLOCKS_AT_EACH_END:][-BLOCKS_AT_EACH_END:]
    statements = [statement for _, statement in statements_in(document.text, ends)]
    in_force, dated, scope = (
        [statement for statement in statements if pattern.search(statement.text)]
        for pattern in (_IN_FORCE, _DATED, _SCOPE)
    )
    return list(dict.fromkeys(in_force[-1:] + dated[-1:] + scope[:1]))
