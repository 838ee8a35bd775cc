"""Advice asserts nothing about the sources. What it takes for granted does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factdesk.agents.evidence.qualifiers import kinds_of
from factdesk.agents.evidence.reading import LABEL
from factdesk.agents.evidence.statement import Voice
from factdesk.agents.evidence.wording import content_terms, without
from factdesk.agents.text.clauses import ASSERTION_END, clauses_of
from factdesk.agents.text.quantities import Quantity, quantities
from factdesk.agents.text.sentences import sentences
from factdesk.agents.text.words import words_in
from factdesk.agents.text.years import is_measure

# The writer's own voice. A law says 应当 and "must", and a report of it says 要.
_OWN_ADVICE = re.compile(
    r"^(?:(?:[为因]此|综上|下一步|今后|各[地级]\w{0,4})，?)?要(?![求素点闻])"
    r"|(?:^|[，：；])(?:[为因]此)?(?:我们|本报告|笔者)?(?:建议(?![稿书的案])|拟请)"
    r"|(?:我们|(?:下一步|今后)，?)(?:还|也|一定)?(?:要|应|必须|需)"
    r"|\b(?:(?:[Ww]e|I) (?:\w+ )?(?:recommend|suggest|propose|advise|must|need to)"
    r"|[Ii]t is recommended)\b"
)
_SHOULD = re.compile(r"\b(?:should|ought to)\b")
_PROPOSES = re.compile(
    r"\b(?:should|ought|recommend\w*|suggest|propose|advis\w+|consider|worth|needs? to|must)\b"
    r"|建议|拟请|宜|(?<![供相反适对响效回感])应(?![用急届聘])|(?<![供刚内急所])需(?!求)|须|值得|可考虑"
    r"|(?<![主重必摘纪概])要(?![求素点闻])|^希望|^让我们|请(?=大家|各)",
    re.IGNORECASE,
)
_FORESEES = re.compile(r"\b(?:(?:un)?likely|may|might|could|would|expected to)\b|有望|预计|可能")
_SETS_THE_SCENE = re.compile(
    r"(?i:(?:(?:and|but|or|only|even) )?(?:if|unless|where|whenever|for|to|provided|as long as"
    r"|until|(?:in|over) the (?:\w+[ -]){1,2}(?:term|run)$|by .{4,20}$)\b|\w+$(?<=[a-z]))"
    r"|[但而]?(?:如果|若|如|假如|一旦|除非|只要|对于|为(?!此)|在.*[前时下上]$)"
    r"|(?:因此|为此|此外|同时|否则|综上|今后|下一步|[短中长近远]期(?:内|看|来看)?)$"
)
_GOES_ON = re.compile(
    r"(?:(?:and|or|then|and then|not) (?!the\b|an?\b|its?\b|the[yi]r?\b|th[ie]se?\b)\w+"
    r"|rather than|before|so as to|to|with|led by|\w+ing)\b"
    r"|.*(?:牵头|配合|负责|参与|落实)$|.*(?:[底末日月]前|年内)|重点|优先"
)
_GIVES_A_REASON = re.compile(
    r"\b(?:because(?: of)?|since|given(?: that)?|due to|owing to|despite|(?:al)?though|now that"
    r"|in (?:view|light) of|as(?= (?:the|it|they|its|their|an?)\b(?: \w+){0,4} (?:is|are|ha[sv]))"
    r"|(?:note|know|aware|mind|remember|recall|recogni[sz]e|admit|accept|told|warned|clear"
    r"|mentioning|noting|fact) that)\b(?P<en>.+)"
    r"|(?:因为|由于|鉴于|既然|尽管|虽然|考虑到|注意到|认识到|针对)(?P<zh>.+?)(?=建议|应|需|$)",
    re.IGNORECASE,
)
_TELLS_OF_THE_PAST = re.compile(
    r"(?:\w+ ){0,3}\b(?:was|were|had|did|already|(?:has|have) (?:\w+ly )?(?:been|\w+ed)"
    r"|(?<!be )(?<!, )\b(?!led )\w+ed by)\b.*"
    r"|(?:已(?!有)|曾)[^的]+|.*(?<![为除不])了(?!解).*"
)
_AS_IT_STANDS = re.compile(
    r"(?:\b(?:keep|maintain|retain|current|existing|present|from|its|the)\b(?!.*\b(?:to|by)\b)"
    r"|现[有行]|[目当]前|[保维]持|已|[从由])(?!.*(?:[至到]|新增|再))\D{0,30}$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Fact:
    text: str
    only_figures: bool = False  # the rest of it is advice


def facts_in(text: str, voice: Voice) -> list[Fact]:
    """What a source has to bear out. For most sentences, that is the whole."""
    said = sentences(text)
    if voice == "claim" or not any(_is_advice(sentence, voice) for sentence in said):
        return [Fact(text)]
    found = (_presupposed(s) if _is_advice(s, voice) else [Fact(s)] for s in said)
    return [fact for facts in found for fact in facts]


def advises(judgement: str) -> bool:
    """Otherwise it only comments."""
    return any(_is_advice(sentence, "judgement") for sentence in sentences(judgement))


def _is_advice(sentence: str, voice: Voice) -> bool:
    label = LABEL.match(sentence)
    sentence = sentence[label.end() if label else 0 :]
    if voice == "judgement":
        return bool(_PROPOSES.search(sentence) or _FORESEES.search(sentence))
    advice = _OWN_ADVICE.search(sentence)
    if not advice and not any(map(is_measure, quantities(sentence))):
        advice = _SHOULD.search(sentence)
    # Somebody else's advice is a fact about them.
    before = sentence[: advice.start() + 1] if advice else ""
    return bool(advice) and not _reports(before)


def _reports(words: str) -> bool:
    clauses = clauses_of(words.replace(" that", " that,"))
    return any({"speaker", "view"}.intersection(kinds_of(c)) for c in clauses if "我们" not in c)


def _presupposed(sentence: str) -> Iterator[Fact]:
    advised = False
    for clause in filter(None, (each.strip(" .。!！") for each in ASSERTION_END.split(sentence))):
        if reason := _GIVES_A_REASON.search(clause):
            yield Fact((reason["en"] or reason["zh"]).strip())
            clause = clause[: reason.start()] + clause[reason.end() :]
        proposes, foresees = _PROPOSES.search(clause), _FORESEES.search(clause)
        if not (content_terms(clause) or quantities(clause)):
            continue
        if not (proposes or foresees or _SETS_THE_SCENE.match(clause)) and not (
            advised and _goes_on(clause)
        ):
            yield Fact(clause)
            continue
        advised = advised or bool(proposes or foresees)
        if past := _TELLS_OF_THE_PAST.search(clause):
            yield Fact(past[0])
        figures = quantities(clause)
        # The figure of a forecast must come from somewhere. That of a proposal is the writer's.
        is_forecast = foresees and not proposes
        own = [f for f in figures if not (is_measure(f) and (is_forecast or _stands(f, clause)))]
        if len(own) < len(figures):
            yield Fact(without(clause, own), only_figures=True)


def _stands(figure: Quantity, clause: str) -> bool:
    return bool(_AS_IT_STANDS.search(clause[: figure.start]))


def _goes_on(clause: str) -> bool:
    """Whether it has no subject of its own, and so is more of the advice before it."""
    first, *rest = (word.tag for word in words_in(clause))
    has_subject = first.startswith(tuple("nrtsjfm")) and any(
        t.startswith(tuple("vad")) for t in rest
    )
    return bool(_GOES_ON.match(clause)) or not (clause.isascii() or has_subject)
