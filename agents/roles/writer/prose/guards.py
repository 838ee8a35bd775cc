"""What the Writer refuses at sight. Passing proves nothing: the FactChecker reads the sources.

The FactChecker reads whole sources and no advice. So these rules hold a fact to the very passages
that it cites, and keep a judgement from carrying a fact past it.
"""

import re
from collections.abc import Iterator, Sequence

from factdesk.agents.evidence.assertions import is_advice
from factdesk.agents.evidence.wording import chinese_names, content_terms, latin_names
from factdesk.agents.llm.replies import links_in
from factdesk.agents.roles.writer.prose.material import Material
from factdesk.agents.text.dating import dated_figures
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import date_parts, implies, quantities
from factdesk.agents.text.sentences import sentences
from factdesk.agents.text.terms import terms
from factdesk.contracts.claims import Claim
from factdesk.contracts.language import HAN, count_words, language_of

LONGEST_WORDS = 80
LONGEST_CHARACTERS = 800
MOST_CITED = 4  # by a fact; more would only borrow standing
LEAST_SHARED = 0.3  # of a fact's words, with its passages
LARGEST_COUNT = 12  # "three routes" may be counted from a list

_CLAUSE_END = re.compile(
    r"[,，](?!\d{3}\b)|[;；:：()（）—]| [-–] "
    r"| (?=but |which |who |(?:and|or) (?:the|it|they|[A-Z]))"
)
_CONDITION = re.compile(
    r"(?:(?:and|but|or|only|even) )?(?:if|unless|where|whenever|for|provided|as long as|until"
    r"|(?:in|over) the (?:\w+[ -]){1,2}(?:term|run)$|otherwise$|however$|therefore$|instead$)\b"
    r"|[但而]?(?:如果|若|如|假如|一旦|除非|只要|对于|为(?!此)|在.*[前时下]$)"
    r"|(?:因此|为此|此外|同时|否则|下一步|[短中长近远]期(?:内|看|来看)?)$"
)
_ADVISES = re.compile(
    r"\b(?:should|ought|recommend|suggest|advis\w+|consider|(?:un)?likely|may(?! \d)|might|could"
    r"|would|expected to|worth|needs? to)\b"
    r"|建议|宜|(?<![供相反适对响效回感])应(?![用急届聘])|(?<![供刚内急所])需(?!求)|须|有望|预计|可能|值得|可考虑"
)
_GOES_ON = re.compile(
    r"(?:(?:and|or|then|and then|not) (?!the\b|an?\b|its?\b|the[yi]r?\b|th[ie]se?\b)\w+"
    r"|rather than|before|starting|so as to|to)\b"
    r"|(?:并|再|同时)?(?:优先|重点|确保|避免|防止|以便|以免|逐步|尽快|及时|定期)|并(?![且非未不])|再"
)
_TAKES_FOR_GRANTED = re.compile(
    r"\b(?:because|since|given|due to|owing to|despite|although|though|now that"
    r"|in (?:view|light) of"
    r"|as (?:the|it|they|its|their|an?)\b(?: \w+){0,4} (?:is|are|has|have)|was|were|had|did|already"
    r"|(?:has|have) (?:\w+ly )?(?:been|\w+ed)|(?<!be )\b\w+ed by|fact|(?:note|know|aware|mind"
    r"|remember|recall|recogni[sz]e|admit|accept|told|warned|clear|mentioning|noting) that)\b"
    r"|因为|由于|鉴于|既然|尽管|虽然|考虑到|注意到|认识到|值得注意|事实|已(?![有建])|曾|(?<![为除])了(?!解)"
)
_UNSURE = re.compile(
    r"(?<!in )\b(?:may(?! \d)|might|(?:expected|likely|plans?|aims?|hopes?|intends?) to)\b"
    r"|可能|(?<![模虚])拟|预计|有望|力争"
)
_ALSO_UNSURE = re.compile(
    r"\b(?:can|could|allow|permit|entitle|possibl[ey]|expect|likely|plan|aim|hope|intend|target"
    r"|goal)(?:s|[nt]?e?d)?\b"
    r"|可|或|计划|目标|争取|打算|有权"
)
_IN_QUOTES = re.compile('["“]([^"“”]*)["”]')
_PAUSE = re.compile(r"[,;.，；。](?!\d)")
_HAN = re.compile(f"[{HAN}]")


def fact_fault(text: str, cited: Sequence[Claim], material: Material) -> str:
    """Why it cannot stand, in words for the model; empty if nothing is plainly wrong."""
    return next(_fact_faults(text, cited, material), "")


def subject_fault(subject: str, cited: Sequence[Claim], material: Material) -> str:
    """A cell is too terse for the checker to notice a word that was slipped into its subject."""
    given = fold(f"{_held(cited, material)} {material.request.task.question}")
    known = {*terms(given), *_HAN.findall(given)}
    words = {*content_terms(_HAN.sub(" ", subject)), *_HAN.findall(fold(subject))} - {
        "的",
        "数",
        "量",
    }
    strays = _comparable(subject, cited) and not known.issuperset(words)
    return "its subject is not in the words of its passage" if strays else ""


def judgement_fault(text: str, cited: Sequence[Claim], material: Material) -> str:
    return next(_judgement_faults(text, cited, material), "")


def _fact_faults(text: str, cited: Sequence[Claim], material: Material) -> Iterator[str]:
    yield from _additions(text, cited, material)
    if len(cited) > MOST_CITED:
        yield "it cites too many passages"
    if text.endswith(("?", "？")):
        yield "it is a question"
    words, held = content_terms(text), set(terms(_held(cited, material)))
    if _comparable(text, cited) and len(words & held) < LEAST_SHARED * len(words):
        yield "it says little that is in the passages it cites"
    for claim in cited:
        nearest = max(_PAUSE.split(claim.text), key=lambda c: len(words & content_terms(c)))
        hedged = _UNSURE.search(fold(text)) or _ALSO_UNSURE.search(fold(text))
        if _UNSURE.search(fold(nearest)) and words & content_terms(nearest) and not hedged:
            yield "it is certain where its passage is not"
    stated = [pair for claim in cited for pair in dated_figures(claim.text)]
    for figure, year in dated_figures(text):
        years = {its_year for other, its_year in stated if implies(other, figure)}
        if year and years and not years & {year, None}:
            yield "it gives a figure for another year than the passage does"


def _judgement_faults(text: str, cited: Sequence[Claim], material: Material) -> Iterator[str]:
    yield from _additions(text, cited, material)
    if len(sentences(text)) > 1:
        yield "a judgement must be one sentence"
    if found := _TAKES_FOR_GRANTED.search(fold(text)):
        yield f"a judgement may give no reason and tell of nothing past (“{found[0]}”)"
    advised = False
    for clause in filter(None, (fold(c).strip(" .。") for c in _CLAUSE_END.split(text))):
        if not _CONDITION.match(clause) and not (advised and _GOES_ON.match(clause)):
            if not _ADVISES.search(clause):
                yield "each clause of a judgement must be a condition, advice or an outlook"
            advised = True
    if not (_ADVISES.search(fold(text)) and is_advice(text)):
        yield "a judgement must say what should be done or may follow"


def _additions(text: str, cited: Sequence[Claim], material: Material) -> Iterator[str]:
    if not any(map(str.isalnum, text)):
        yield "it is empty"
    if len(text) > LONGEST_CHARACTERS or count_words(text) > LONGEST_WORDS:
        yield "it is too long"
    if not cited:
        yield "it cites no id that the evidence has"
    held = _held(cited, material)
    if any(link not in held for link in links_in(text)):
        yield "it holds a link"
    if any(quoted.strip(",.，。") not in held for quoted in _IN_QUOTES.findall(text)):
        yield "it has words in quotation marks that are not the passage's"
    stated = [q for claim in cited for q in quantities(claim.text)]
    stated += [q for claim in cited for q in quantities(_surroundings(claim, material))]
    years = {date_parts(q)[0] for q in stated if q.unit == "date"}
    for figure in quantities(text):
        written = text[figure.start : figure.end]
        counted = figure.unit in ("", "ordinal") and figure.value <= LARGEST_COUNT
        # A passage often gives the day, and leaves the year to its heading.
        dated = figure.unit == "date" and date_parts(figure)[0] in years
        if dated or (counted and not any(map(str.isdigit, written))):
            continue
        if not any(implies(other, figure) for other in stated):
            yield "it has a figure that the passages it cites do not give"
    known = set(terms(f"{held} {material.request.task.question}"))
    for name in (*latin_names(text), *chinese_names(text)) if _comparable(text, cited) else ():
        if not known.issuperset(terms(name)):
            yield "it has a name that the passages it cites do not give"


def _surroundings(claim: Claim, material: Material) -> str:
    article = claim.citations[0].locator.article
    return f"{material.setting(claim)}; {article}"


def _held(cited: Sequence[Claim], material: Material) -> str:
    return " ".join(f"{claim.text} {_surroundings(claim, material)}" for claim in cited)


def _comparable(text: str, cited: Sequence[Claim]) -> bool:
    """Words and names cannot be matched across languages; figures can."""
    return all(language_of(claim.text) == language_of(text) for claim in cited)
