"""Findings as Markdown, for a library note."""

import re

from factdesk.agents.story.wording import Wording, lines
from factdesk.contracts.documents import Document
from factdesk.contracts.language import language_of
from factdesk.contracts.story.graph import StoryItem
from factdesk.gateway.exports.markdown import escape

_NO_FILE_NAME = re.compile(r'[\\/:*?"<>|]+')
_OPENS_BLOCK = re.compile(r"^(?=[#>+=:-])")


def whole(item: StoryItem) -> str:
    """Returns an item's title and text, without the title if that only shortens the text."""
    return lines("" if item.text.startswith(item.title.rstrip("…")) else item.title, item.text)


def file_name(title: str) -> str:
    return f"{_NO_FILE_NAME.sub(' ', title).strip(' .') or 'note'}.md"


def heading(level: int, text: str) -> str:
    return f"{'#' * min(level, 6)} {escape(text)}"


def entry(item: StoryItem) -> str:
    """The note says how far the finding can be trusted, and where it is from."""
    say = Wording(language_of(whole(item)))
    titles = dict.fromkeys([r.title for r in item.references] + [p.title for p in item.passages])
    origin = [say(item.basis), *([say("from", say("and").join(titles))] if titles else [])]
    return "\n\n".join(
        [
            heading(2, say("report", say(item.type), item.time[:10])),
            *map(_paragraph, filter(None, [*whole(item).splitlines(), " ".join(origin)])),
        ]
    )


def as_markdown(document: Document) -> str:
    """Rebuilds a note's Markdown. Emphasis and links are not stored, so they do not come back."""
    parts = []
    for at, block in enumerate(document.blocks):
        text = document.text[block.start : block.end]
        if block.kind == "heading" or (at == 0 and text == document.about.title):
            depth = len([each for each in block.locator.headings if each != text])
            parts.append(heading(depth + 2 if at else 1, text))
        elif block.kind == "code":
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`+", text)), 0)
            parts.append(f"{fence}\n{text}\n{fence}")
        else:
            bullet = block.kind == "list_item" and not text[0].isdigit()
            parts.append("- " * bullet + "  \n".join(map(_paragraph, text.splitlines())))
    return "\n\n".join(parts)


def _paragraph(text: str) -> str:
    return _OPENS_BLOCK.sub(r"\\", escape(text))
