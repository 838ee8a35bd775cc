"""What laws and official texts say of their own history, and of each other."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.works import Span, Work, is_rule_title, short_title
from factdesk.contracts.maps.model import EdgeKind
from factdesk.contracts.maps.naming import time_in

HEAD_CHARACTERS = 1_500  # the most that stands before a text's first article
MOST_NAMED = 8  # texts that one document brings onto the map without their being sources
MOST_MENTIONS = 200

_FIGURE = r"[\d〇○零一二三四五六七八九十]"
_DAY = rf"{_FIGURE}{{4}}年{_FIGURE}{{1,2}}月{_FIGURE}{{1,3}}日"
_ENGLISH_DAY = r"\d{1,2} [A-Z][a-z]{2,8} \d{4}|[A-Z][a-z]{2,8} \d{1,2}, \d{4}"
_STEPS = {
    "通过": "adopted",
    "公布": "issued",
    "发布": "issued",
    "修正": "amended",
    "修订": "revised",
    "施行": "in_force",
}
_HISTORY = re.compile(
    rf"({_DAY})(?:(?!{_DAY})[^\n。]){{0,120}}?({'|'.join(_STEPS)})(?=[\s)）；;，]|根据|$)"
)
_FIRST_ARTICLE = re.compile("第一[条章]")
_TAKES_EFFECT = re.compile(
    rf"本[^，。\s]{{1,3}}自({_DAY})起(?:施行|实施|执行)"
    rf"|\b[Tt]h(?:is|ese) \w+ (?:shall )?(?:comes? into (?:force|effect)|enters? into force"
    rf"|takes? effect) on ({_ENGLISH_DAY})"
)
_NAMED = re.compile(
    r"《([^《》\n]{2,60})》|根据(宪法)[，和、]"
    r"|\b[Tt]he ((?:[A-Z][a-z]+ ){1,6}(?:Act|Regulations?|Ordinance|Directive)(?: \d{4})?)"
)
_REPEALED = re.compile(
    r"(?:[（(][^（）()]{0,40}[)）])?(?:[、和]《[^》]{2,60}》)*(?:同时|即行|予以)废止"
    r"| (?:is|are) (?:hereby )?(?:repealed|revoked)(?! by)"
)
_IN_PART = re.compile(r"\b(?:[Ss]ection|[Aa]rticle|[Pp]art|[Ss]chedule)s? \S+ (?:of|to) $")
_DRAFT = re.compile(r"草案|征求意见|送审稿|\b[Dd]raft\b")


class Step(NamedTuple):
    time: str
    what: str  # a key of the wording
    span: Span


def history_of(work: Work) -> list[Step]:
    """From the lines under its title, and the article that says when it takes effect."""
    article = _FIRST_ARTICLE.search(work.text, 0, HEAD_CHARACTERS)
    head = _HISTORY.finditer(work.text, 0, article.start() if article else 0)
    found = [(time_in(line[1]), _STEPS[line[2]], line.span()) for line in head]
    for line in work.find(_TAKES_EFFECT):
        found.append((time_in(line[1] or line[2]), "in_force", work.sentence_at(line.start())))
    return [Step(time, what, span) for time, what, span in found if time]


def draw_rules(builder: MapBuilder, works: Sequence[Work], focus: str | None) -> None:
    """With a `focus`, a text that is no source is drawn only if named there, or repealed."""
    by_title: defaultdict[str, list[Work]] = defaultdict(list)
    for work in works:
        by_title[work.title].append(work)
    for versions in by_title.values():
        _draw_versions(builder, [work for work in versions if work.is_rule])
    for work in works:
        _draw_references(builder, work, by_title, focus)


def _draw_versions(builder: MapBuilder, versions: Sequence[Work]) -> None:
    """One text replaces another only if its own history lists the other's date."""
    histories = {work.id: history_of(work) for work in versions}
    for work in versions:
        for step in histories[work.id]:
            label = builder.say(step.what, title=work.title)
            builder.event(step.time, label, work.ground(step.span), node=work.id)
    for old, new in pairwise(work for work in versions if not _is_draft(work)):
        steps = [step for step in histories[new.id] if step.time in (old.date, new.date)]
        if old.date < new.date and any(step.time == old.date for step in steps):
            old.is_replaced = True
            grounds = [new.ground(step.span) for step in reversed(steps)]
            builder.citation((new.id, old.id), "replaces", grounds, "revises")


def _draw_references(
    builder: MapBuilder, work: Work, by_title: dict[str, list[Work]], focus: str | None
) -> None:
    outside: set[str] = set()
    for title, found in _named_in(work):
        ground = work.ground(work.sentence_at(found.start()))
        # A name with no year means the version that there was at the time.
        known = by_title.get(title, [])
        cited = next((w for w in reversed(known) if w.date <= work.date), None)
        kind, wording = _relation(work, found)
        matters = work.is_rule and (focus is None or title in focus or kind == "replaces")
        if known:
            target = (cited or known[0]).id
        elif matters and is_rule_title(title) and len(outside | {title}) <= MOST_NAMED:
            outside.add(title)
            target = builder.node(title, "paper", [ground], placeholder=True)
        else:
            continue
        if known and not cited and work.date:
            kind, wording = "depends_on", "refers_to_earlier"
        builder.citation((work.id, target), kind, [ground], wording)


def _named_in(work: Work) -> Iterator[tuple[str, re.Match[str]]]:
    for found in islice(work.find(_NAMED), MOST_MENTIONS):
        title = short_title(found[1] or found[2] or found[3])
        if title != work.title and not title.startswith(("关于修改", "关于废止")):
            yield title, found


def _relation(work: Work, found: re.Match[str]) -> tuple[EdgeKind, str]:
    before = work.text[max(found.start() - 40, 0) : found.start()]
    repeals = _REPEALED.match(work.text, found.end()) and not _IN_PART.search(before)
    if repeals and work.is_rule and not _is_draft(work):
        return "replaces", "repeals"
    sentence = work.words(work.sentence_at(found.start()))
    return "depends_on", "rests_on" if re.search("根据.*制定本", sentence) else "refers_to"


def _is_draft(work: Work) -> bool:
    return bool(_DRAFT.search(f"{work.card.about.title} {work.card.about.version}"))
