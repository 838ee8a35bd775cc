"""Lines that were broken to fit a width become paragraphs again."""

import re
from collections.abc import Collection, Sequence

from factdesk.agents.readers import markers
from factdesk.agents.readers.pieces import clean

WIDE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff60]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)-$")
FIELD = re.compile(r"[^\s:：，。,.]{2,10}：|[A-Z][\w -]{1,20}: ")
_NARROWEST, _WIDEST = 28, 160  # columns at which people and programs wrap text


def vocabulary(text: str) -> set[str]:
    """The words of a text, by which `join_lines` tells a broken word from a hyphenated one."""
    return set(_WORD.findall(text.lower()))


def join_lines(lines: Sequence[str], words: Collection[str] | None = None) -> str:
    """Hyphens at line ends are all kept unless the document's `words` are given."""
    parts: list[str] = []
    for line in filter(None, lines):
        if not parts or WIDE.match(parts[-1][-1]) or WIDE.match(line):
            pass
        elif words is not None and _is_broken_word(parts[-1], line, words):
            parts[-1] = parts[-1][:-1]
        elif not _runs_on(parts[-1], line):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def _runs_on(before: str, after: str) -> bool:
    if before[-1] == "-" and after.startswith(("and ", "or ")):  # "pre- and post-war"
        return False
    return before[-1] in "-–—/@" and before[-2:-1].strip() != ""


def _is_broken_word(before: str, after: str, words: Collection[str]) -> bool:
    head, tail = _BROKEN_WORD.search(before[-40:]), _WORD.match(after)
    if not head or not tail:
        return False
    first, second = head[1].lower(), tail[0].lower()
    if first + second in words:
        return True
    if f"{first}-{second}" in words or not tail[0][0].islower() or second in ("and", "or"):
        return False
    return not (first in words and second.split("-")[0] in words and len(first) > 2)


def columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + WIDE.subn("", line)[1]


def wrap_width(lines: Sequence[str]) -> int | None:
    """The width at which the lines were broken, if they were."""
    widths = sorted(columns(line.rstrip()) for line in lines if line.strip())
    if len(widths) < 2:
        return None
    width = widths[-1 - len(widths) // 10]
    full = [line for line in lines if 0.8 * width <= columns(line.rstrip()) <= width]
    broken = sum(not markers.ends_sentence(line.rstrip()) for line in full)
    is_prose = any(markers.ends_sentence(line.rstrip()) for line in lines)
    return width if _NARROWEST <= width <= _WIDEST and is_prose and broken > len(full) / 2 else None


def paragraphs(lines: Sequence[str], width: int | None, *, flowing: bool = False) -> list[str]:
    """`flowing` is for Markdown, where a line end in English text is a space by definition."""
    groups: list[list[str]] = []
    above = ""
    for line in lines:
        text = clean(line)
        if text and above and _continues(above, line, width, flowing):
            groups[-1].append(text)
        elif text:
            groups.append([text])
        above = line.rstrip() if text else ""
    return [join_lines(group) for group in groups]


def _continues(above: str, line: str, width: int | None, flowing: bool) -> bool:
    text, ended = line.strip(), markers.ends_sentence(above)
    chinese = bool(WIDE.search(above[-12:]))
    next_word = 4 if chinese else len(text.split(maxsplit=1)[0]) + 1
    full = width is not None and columns(above) + next_word >= 0.9 * width
    if markers.opens_block(text):
        # A wrapped sentence can reach "…依照本法 / 第五条…" or "…rose to / 12. Then".
        by_chance = markers.ARTICLE.match(text) or markers.NUMBERED.match(text)
        in_list = markers.opens_block(above.strip())
        return bool(by_chance) and full and not ended and not in_list and line == line.lstrip()
    if markers.LEADER.search(above[-20:]):
        return False
    if line.startswith("\u3000") or (FIELD.match(text) and (ended or not full)):
        return False
    if ended:
        indented = len(line) - len(line.lstrip()) > len(above) - len(above.lstrip())
        return (full and not indented and not chinese) or (flowing and not chinese)
    if above[-1] in ",，、" or text[0] in "，。、；：）》”" or full:
        return True
    if chinese:
        return flowing and bool(re.search("[，。]", above))
    return flowing or (text[0].islower() and len(above.split()) > 3)
