"""What papers' abstracts say that they propose, build on, beat and are tested on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.matching import contribution_of
from factdesk.agents.maps.works import Span, Work
from factdesk.agents.sources.papers.paper import plain_title
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.maps.model import Alias, EdgeKind, Ground, NodeKind

FEW_PAPERS = 6  # with more, a dataset is drawn only if it joins two of them
CUE_REACH = 70

_NAME = r"[A-Z][A-Za-z0-9]*(?:[-.][A-Za-z0-9]+)*\+*"
_COINED = r"[A-Z][a-z]*[A-Z0-9][A-Za-z0-9]*(?:-[A-Z0-9][A-Za-z0-9]*)*\+*"  # BERT, ResNet, T5
_BEFORE_COLON = re.compile(rf"((?:{_NAME} )?{_COINED}(?: {_NAME})?|[A-Z][\w-]+ Transformer): ")
_OFFERS = re.compile(
    r"\b(?:[Ww]e|[Tt]his (?:paper|work))\b.{0,40}?\b(?:propose|present|introduce|develop|release)"
)
_CALLED = re.compile(
    rf"\b(?:called|named|dubbed|termed|we call) ({_NAME}(?: {_NAME}){{0,2}})"
    rf"|\b(?:propose|present|introduce|develop|release)s? ({_COINED}),"
)
_ABBREVIATED = re.compile(
    rf"\b(?:propose|present|introduce|develop)s? (?:an? |the )?"
    rf"(?:(?!of |for |on |to |with )[\w-]+ ){{1,6}}\(({_COINED})\)"
)
_IS_DATA = re.compile(r"[:,] an? (?:[\w-]+,? ){0,6}?(dataset|database|corpus|benchmark)\b", re.I)
_WELL_KNOWN: dict[str, NodeKind] = {
    **dict.fromkeys(("GLUE", "SuperGLUE", "MMLU", "HumanEval", "GSM8K", "BEIR"), "benchmark"),
    **dict.fromkeys(("ImageNet", "COCO", "ADE20K", "CIFAR-10", "CIFAR-100", "MNIST"), "dataset"),
    **dict.fromkeys(("SQuAD", "MultiNLI", "WMT", "LibriSpeech", "Cityscapes"), "dataset"),
}
_DATA = re.compile(rf"\b({_COINED}) (dataset|corpus|benchmark)\b")
_TESTED = re.compile(r"\b(?:on|using|uses?|used|including|achiev\w+)\b", re.IGNORECASE)
OWN = re.compile(r"\b(?:we|our|it|this (?:paper|work|study))\b|我们|本文", re.IGNORECASE)
_OTHERS = re.compile(
    r"\b(?:earlier|prior|previous|existing|other|recent) (?:\w+ ){1,2}(?:that|which)\b"
)
DOUBT = re.compile(
    r"\b(?:not(?! only)|no|never|neither|cannot|without|fails?|whether|if|may|might)\b"
    r"|n't|[不未没无否]",
    re.I,
)
_CUES: dict[EdgeKind, str] = {
    "improves": r"outperform(?:s|ing)?|surpass(?:es|ing)?|improv(?:es?|ing) (?:up)?on|better than",
    "extends": r"extend(?:s|ing)?|build(?:s|ing)? (?:up)?on|built (?:up)?on|based(?: solely)? on",
    "replaces": r"replac(?:es?|ing)",
    "contrasts": r"unlike|in contrast to|compared? (?:to|with)|compete \w+ with",
    "uses": r"using|uses?|employ(?:s|ing)?|adopt(?:s|ing)?|leverag(?:es?|ing)",
}
# A cue reaches over adjectives and a list of names, but not into another phrase.
_BETWEEN = r"(?: (?!(?:of|with|by|in|on|for|to|that|which|while|but|we|than)\b)[\w/-]+){0,4} $"
_CUED = {kind: re.compile(rf"\b(?:{cue}){_BETWEEN}", re.I) for kind, cue in _CUES.items()}


class Offer(NamedTuple):
    name: str
    kind: NodeKind
    ground: Ground


def offer_of(work: Work, aliases: Iterable[Alias]) -> Offer | None:
    """The one named thing that a paper brings, if it names one."""
    sentences = _sentences(work)
    title = plain_title(work.title)
    names = [a.name for a in aliases if any(plain_title(each) == title for each in a.titles)]
    if titled := _BEFORE_COLON.match(work.title):
        names = [titled[1]]
    for text in () if names else map(work.words, sentences):
        if _OFFERS.search(text) and (found := _CALLED.search(text) or _ABBREVIATED.search(text)):
            names = [next(filter(None, found.groups()))]
            break
    if not names:
        return None
    name = min(names, key=len)
    span = next((s for s in sentences if name in work.words(s)), None)
    after = (text.partition(name)[2] for text in (work.title, work.words(span) if span else ""))
    data = next(filter(None, map(_IS_DATA.match, after)), None)
    return Offer(name, _data_kind(data[1]) if data else "method", work.ground(span))


def draw_methods(
    builder: MapBuilder, papers: Sequence[Work], offers: dict[str, Offer], aliases: Iterable[Alias]
) -> None:
    subjects = {work.id: work.id for work in papers}
    for work in (work for work in papers if work.id in offers):
        name, kind, ground = offers[work.id]
        told = contribution_of(work.words(work.abstract or (0, 0)))
        subjects[work.id] = builder.node(name, kind, [ground], year=work.year, description=told)
        builder.edge((work.id, subjects[work.id]), "influences", [ground], "introduces")
    methods = {offer.name for offer in offers.values() if offer.kind == "method"}
    known = _any_of(methods | {alias.name for alias in aliases})
    for work in papers:
        own = offers[work.id].name if work.id in offers else None
        for relation, name, span in _relations(work, own, known):
            other = builder.node(name, "method", [work.ground(span)], placeholder=True)
            builder.edge((subjects[work.id], other), relation, [work.ground(span)])
    _draw_data(builder, papers, offers, subjects)


def _relations(
    work: Work, own: str | None, known: re.Pattern[str]
) -> Iterator[tuple[EdgeKind, str, Span]]:
    for span in _sentences(work):
        text = work.words(span)
        for found in known.finditer(text):
            before = text[: found.start()]
            if found[1] in (own or "") or DOUBT.search(before):
                continue
            for kind, cued in _CUED.items():
                # "Unlike X, we …" is the only one whose subject follows it.
                subject = text if kind == "contrasts" else _OTHERS.split(before)[-1]
                is_own = OWN.search(subject) or (own and own in subject)
                if is_own and cued.search(before[-CUE_REACH:]):
                    yield kind, found[1], span


def _draw_data(
    builder: MapBuilder, papers: Sequence[Work], offers: dict[str, Offer], subjects: dict[str, str]
) -> None:
    kinds = {
        found[1]: _data_kind(found[2])
        for work in papers
        for found in _DATA.finditer(work.text, *(work.abstract or (0, 0)))
        if found[1].partition("-")[0] not in _WELL_KNOWN and found[1] not in ("NLP", "QA", "AI")
    }
    kinds |= _WELL_KNOWN | {o.name: o.kind for o in offers.values() if o.kind != "method"}
    named, users = _any_of(kinds), defaultdict[str, dict[Work, Ground]](dict)
    for work in papers:
        for span in _sentences(work):
            for found in named.finditer(text := work.words(span)):
                before = text[: found.start()].rpartition(";")[2]
                if _TESTED.search(before) and not DOUBT.search(before):
                    users[found[1]].setdefault(work, work.ground(span))
    heading = builder.heading("data")
    for name, using in sorted(users.items(), key=lambda pair: -len(pair[1])):
        grounds, node = list(using.values()), ""
        if len(using) > 1 or len(papers) <= FEW_PAPERS:
            node = builder.node(name, kinds[name], grounds)
        for work, ground in using.items():
            builder.edge((subjects[work.id], node), "uses", [ground])
        by = tuple(offers[work.id].name if work.id in offers else work.label for work in using)
        builder.branch(heading, name, grounds, node=node, examples=by)


def _sentences(work: Work) -> list[Span]:
    return sentence_spans(work.text, *(work.abstract or (0, 0)))


def _data_kind(word: str) -> NodeKind:
    return "benchmark" if word.lower() == "benchmark" else "dataset"


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(names, key=lambda name: (-len(name), name))
    either = "|".join(map(re.escape, longest_first)) or "(?!)"
    return re.compile(rf"(?<![\w-])({either})s?(?![\w+])")
