"""Whether text that is set as code is code. Notices and laws get indented, or pasted into <pre>."""

import re

_CODE_LINE = re.compile(
    r"\s*(?:[$#>]+ |//|/\*|--|</?\w+[ >]|@\w)"
    r"|.*(?:[{}\[(\\]|\);?|\w;|\):)\s*$|.*(?:\w ?[-+:]?= ?\S| --?[a-z])"
)
_SENTENCE_END = re.compile(r"[。；，]|[^\s.]{2}[.?!][\"'”’)]?(?: +[A-Z]|$)")


def is_code(text: str) -> bool:
    lines = [line[:300] for line in text.splitlines() if line.strip()][:200]
    prose = sum(bool(_SENTENCE_END.search(line)) for line in lines)
    coded = sum(
        bool(_CODE_LINE.match(line))
        and (not _SENTENCE_END.search(line) or line.lstrip()[0] in "#/")
        for line in lines
    )
    return coded > len(lines) / 3 or (len(lines) > 1 and prose < len(lines) / 5)
