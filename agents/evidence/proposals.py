"""What somebody proposes, or says in a meeting, is not what was decided."""

import re

from factdesk.agents.evidence.evidence import Evidence
from factdesk.agents.evidence.qualifiers import attributes, cue
from factdesk.agents.evidence.reading import Line
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.wording import looks_ahead
from factdesk.agents.text.years import is_measure

RESTATES = 0.5  # of the claim's words that the proposal has, in a line that decides it
BARE_WORDS = 4  # "Agreed." is of what went before

_PROPOSES = re.compile(
    r"(?<![的出见和、策该项])(?:建议|提议)(?![的稿书案。、；和]|$)"
    r"|(?<!\bthe )(?<!\ba )(?<!\bas )"
    r"\b(?:(?:suggest|recommend)(?:s|ed)?|propose[sd]?|moved that)\b",
    re.IGNORECASE,
)
_NAMES_A_PROPOSAL = re.compile(
    r"建议|提议|主张|\b(?:suggest|recommend|propos|motion|moved)", re.IGNORECASE
)
_DECIDES = re.compile(
    r"决定|[议商审敲]定|(?<!不)确定(?!性)|决议|批准|同意|采纳|(?:审议|表决|一致)通过|通过了"
    r"|会议(?:明确|要求|通过)"
    r"|\b(?:decided|decision|resolved|agreed|approved|adopted|voted|carried(?! out))\b",
    re.IGNORECASE,
)
_MEETING_DECIDES = re.compile(
    rf"(?:会议?|会上|\bmeeting )(?:最终|一致|原则)?(?:{_DECIDES.pattern})|会议(?:明确|要求|通过)"
)


def undecided(statement: Statement, evidence: Evidence) -> Ruling | None:
    text = statement.text
    if _NAMES_A_PROPOSAL.search(text) or cue("negation", text):
        return None
    for line in dict.fromkeys([evidence.lines[0], *(each.line for each in evidence.stated)]):
        if _overstates(text, line, evidence) and not _is_decided(line, evidence):
            why = reason("undecided", statement.language, short(line.text))
            return Ruling("narrow", why, (line.cite(),))
    return None


def _overstates(text: str, line: Line, evidence: Evidence) -> bool:
    speaker = line.context.speaker
    if line.reading.is_law or _decides(line):
        return False
    in_turn = speaker in line.reading.speakers and speaker not in evidence.parties.speakers
    if not _PROPOSES.search(line.text, 0, evidence.core(line)[1]):
        return in_turn and bool(_MEETING_DECIDES.search(text))
    return bool(_DECIDES.search(text)) or (in_turn and not (attributes(text) or looks_ahead(text)))


def _decides(line: Line) -> bool:
    return bool(_DECIDES.search(line.text)) and not cue("negation", line.text)


def _is_decided(said: Line, evidence: Evidence) -> bool:
    """Whether the next line adopts it, or another has it as more than a participant's word."""
    after = said.beside(1)
    points_back = after and (after.words <= BARE_WORDS or _NAMES_A_PROPOSAL.search(after.text))
    if after and points_back and _decides(after) and not _is_a_turn(after):
        return True
    words = evidence.wanted.words & said.terms
    amounts = [f for f in evidence.wanted.figures if is_measure(f) and said.gives(f)]
    return any(
        len(words & line.terms) >= RESTATES * len(words)
        and all(line.gives(amount) for amount in amounts)
        and (_decides(line) or not (_PROPOSES.search(line.text) or _is_a_turn(line)))
        for line in evidence.shortlist
        if line is not said
    )


def _is_a_turn(line: Line) -> bool:
    return line.context.speaker in line.reading.speakers
