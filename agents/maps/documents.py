"""The documents themselves: their nodes, their places in the tree, and their dates."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from factdesk.agents.maps.builder import MapBuilder, clipped
from factdesk.agents.maps.dates import PRECISE, posted_on_arxiv, time_of, time_of_event
from factdesk.agents.maps.matching import contribution_of
from factdesk.agents.maps.methods import Offer
from factdesk.agents.maps.rules import history_of
from factdesk.agents.maps.terms import Term
from factdesk.agents.maps.works import Span, Work
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.language import language_of
from factdesk.contracts.maps.model import MAX_LISTED, MAX_TEXT_CHARACTERS

FEW_DOCUMENTS = 5  # with more, a document's headings are its examples, not its children
MOST_HEADINGS = 20
MOST_DATED = 4  # sentences of one document on the timeline
DATES_LOOKED_AT = 60
EVENT_CHARACTERS = {"zh": 110, "en": 240}
ID_CHARACTERS = 110  # hand edits and deletions know an event by so much of its label

_PRECISE = re.compile(PRECISE)
_ISSUED = re.compile(
    rf"(?:{PRECISE})，?([^，。；：《]{{2,24}}(?:印发|发布|出台|公布)了?《[^》]{{2,60}}》)"
)
_PURPOSE = re.compile(r"为了?[^。\n]{6,200}制定本.{1,3}。")


def draw_documents(builder: MapBuilder, works: Sequence[Work]) -> None:
    for work in works:
        about, purpose = work.card.about, _purpose(work)
        made_by = about.issuer or ", ".join(about.authors[:3]) + " …" * (len(about.authors) > 3)
        facts = (made_by, about.number, work.card.venue, about.version)
        marks = [builder.say("retracted")] * work.card.retracted
        lines = (" · ".join(filter(None, (*marks, *facts))), work.words(purpose) if purpose else "")
        url = work.card.url or ""
        builder.node(
            " ".join([*marks, work.label]),
            "paper",
            [work.ground(purpose)],
            work.id,
            description="\n".join(filter(None, lines))[:MAX_TEXT_CHARACTERS],
            year=work.year,
            url=url if url.startswith(("http://", "https://")) else "",
        )


def list_documents(
    builder: MapBuilder,
    works: Sequence[Work],
    defined: dict[str, list[Term]],
    offers: dict[str, Offer],
    *,
    in_depth: bool,
) -> None:
    for work in (work for work in works if work.id in builder.nodes):
        node = builder.nodes[work.id]
        group = "rules" if work.is_rule else "papers" if work.abstract else "documents"
        outline = [] if work.abstract else _outline(work)
        unfolds = in_depth and len(works) <= FEW_DOCUMENTS
        branch = builder.branch(
            builder.heading(group if in_depth else "sources"),
            _named(builder, work, offers),
            node.sources[:1],
            node=work.id,
            description=node.description,
            examples=() if unfolds else tuple(clipped(work.words(span)) for span in outline),
        )
        for span in outline[:MOST_HEADINGS] if unfolds else ():
            builder.branch(branch, clipped(work.words(span), 100), [work.ground(span)])
        for name, ground in defined[work.id] if in_depth else ():
            parent = builder.heading("terms", branch) if unfolds else branch
            builder.branch(
                parent, name, [ground], description=ground.quote, node=_id(builder, name)
            )


def date_documents(
    builder: MapBuilder, works: Sequence[Work], offers: dict[str, Offer], *, in_depth: bool
) -> None:
    for work in works:
        if work.is_rule and history_of(work):
            continue  # its history is on the timeline, step by step
        posted, label = posted_on_arxiv(work.card.arxiv_id), _named(builder, work, offers)
        if posted and (not work.year or int(posted[:4]) <= work.year):
            told = builder.say("posted", id=work.card.arxiv_id)
            builder.event(posted, label, work.ground(), node=work.id, description=told)
        elif work.date:
            builder.event(work.date, label, work.ground(work.imprint), node=work.id)
        if in_depth and not work.abstract and not work.is_rule:
            _dated_sentences(builder, work)


def _dated_sentences(builder: MapBuilder, work: Work) -> None:
    """Of an official text, only what it says was issued: its other dates are a diary."""
    dated = _issues(work) if work.card.about.official else _deeds(work)
    others = ((time, text, span) for time, text, span in dated if time and time != work.date)
    for time, text, span in islice(others, MOST_DATED):
        told, named = builder.say("told_by", name=work.label), clipped(text, ID_CHARACTERS)
        builder.event(time, _label(text), work.ground(span), named, node=work.id, description=told)


def _issues(work: Work) -> Iterator[tuple[str | None, str, Span]]:
    for found in islice(work.find(_ISSUED), DATES_LOOKED_AT):
        yield time_of(found[0]), _placed(found[1], work), work.sentence_at(found.start())


def _deeds(work: Work) -> Iterator[tuple[str | None, str, Span]]:
    dates = islice(work.find(_PRECISE), DATES_LOOKED_AT)
    for span in dict.fromkeys(work.sentence_at(found.start()) for found in dates):
        if (text := work.words(span)).endswith((".", "。")):
            yield time_of_event(text, len(_label(text))), text, span


def _label(text: str) -> str:
    return clipped(text, EVENT_CHARACTERS[language_of(text)])


def _placed(deed: str, work: Work) -> str:
    """Outside its report, 省政府 must say which province's."""
    region = re.match(r"(.{2,6}?)([省市县区])人民政府", work.card.about.issuer)
    return region[1] + deed if region and deed.startswith(f"{region[2]}政府") else deed


def _named(builder: MapBuilder, work: Work, offers: dict[str, Offer]) -> str:
    """A paper is better known by what it brought than by its title."""
    label = builder.nodes[work.id].label if work.id in builder.nodes else work.label
    offer = offers.get(work.id)
    return f"{offer.name}: {label}" if offer and offer.name not in label else label


def _purpose(work: Work) -> Span | None:
    if work.is_rule:
        found = _PURPOSE.search(work.text, 0, 3_000)
        return found.span() if found else None
    if not work.abstract or not sentence_spans(work.text, *work.abstract):
        return None
    offered = contribution_of(work.text[slice(*work.abstract)])
    start = work.text.index(offered, work.abstract[0])
    return start, start + len(offered)


def _outline(work: Work) -> list[Span]:
    """Its topmost headings."""
    top = min((len(block.locator.headings) for block in work.headings), default=0)
    return [(b.start, b.end) for b in work.headings if len(b.locator.headings) == top][:MAX_LISTED]


def _id(builder: MapBuilder, name: str) -> str:
    return next((node.id for node in builder.nodes.values() if node.label == name), "")
