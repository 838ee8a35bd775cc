"""Which sentences of a transcript can stand for it, away from the turns around them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from factdesk.agents.reading import cues
from factdesk.agents.reading.library import Library, Spot
from factdesk.agents.reading.outline import Line
from factdesk.agents.reading.quoting import Range
from factdesk.agents.reading.scope import Scope
from factdesk.agents.text.normal import fold
from factdesk.contracts.language import count_words

ASKER = 0.2  # of whose sentences are questions
INTRODUCED = 0.3  # of what the others say, is said by those whom an introduction names
SHORT_WORDS = 14  # a shorter spoken sentence is mostly a reply to the one before
EARLY_WORDS = 6  # a pronoun this early has nothing in its own sentence to stand for
SAMPLED_PASSAGES = 40  # of a document, to tell whether it is a transcript

_LABEL = re.compile(r"[^:]{1,80}: ")
_THROAT_CLEARING = re.compile(r"(?:(?:and|so|well|now|okay|yes|again|i mean|you know), )+", re.I)
# Speech that leans on what was just said, or is aimed at someone in the room.
_LOOSE = re.compile(r"^(?:and|but|no|just|also|or|because|for example)\b|\byou(?:r|'ve)?\b")
_POINTING = re.compile(
    r"\b(?:it|they|them|these|those|this|he|she)\b"
    r"|\bthat(?='s|\W*$|[,;—]| (?:is|was|will|would|may|might|can|could|does|has)\b)|^that\b"
)
_OF_ONESELF = re.compile(r"\b(?:i|my|me)\b")


class Talk:
    def __init__(self, lines: Sequence[Line]) -> None:
        spoken = [line for line in lines if line.context.speaker]
        said = Counter(line.context.speaker for line in spoken)
        asked = Counter(line.context.speaker for line in spoken if _is_question(line))
        turns = [list(run) for _, run in groupby(spoken, lambda line: line.context.speaker)]
        self._names = {speaker.split()[0] for speaker in said}  # by which they address each other
        self._askers = {name for name, count in asked.items() if count > ASKER * said[name]}
        self._asking: set[Spot] = {
            line.spot for turn in turns if _is_question(turn[-1]) for line in turn
        }
        self.opening = _opening(turns[0], said) if turns else []

    def has(self, line: Line) -> bool:
        return bool(line.context.speaker) and len(self._names) > 1

    def weight_of(self, line: Line) -> float:
        """Answers and decisions outweigh the asking, and the running of the meeting."""
        text = spoken_words(line)[1]
        folded = fold(text)
        if line.spot in self.opening:
            return 2.0
        if text.endswith("—") or text.startswith(("—", "[")):  # broken off
            return 0.02
        addresses = not self._names.isdisjoint(text.replace(",", " ").split())
        if addresses or cues.COURTESY.search(folded):
            return 0.1
        weight = 0.9 if cues.DECISION.search(folded) else 0.6
        weight *= 0.5 if line.context.speaker in self._askers or line.spot in self._asking else 1
        weight *= 0.65 if "—" in text or _LOOSE.search(folded) else 1
        return weight * (_standing_alone(folded) if line.spot.origin.language == "en" else 1)


def spoken_words(line: Line) -> tuple[Range, str]:
    """Without the speaker's name, and the "So, again," with which one starts to speak."""
    text, (start, end) = line.text, line.spot.span
    label = _LABEL.match(text) if text.startswith(line.context.speaker) else None
    at = label.end() if label else 0
    at = found.end() if (found := _THROAT_CLEARING.match(text, at)) else at
    return (start + at, end), text[at:]


def _is_question(line: Line) -> bool:
    return line.text.endswith(("?", "？"))


def _standing_alone(folded: str) -> float:
    places = [folded.count(" ", 0, found.start()) for found in _POINTING.finditer(folded)]
    early = any(place < EARLY_WORDS for place in places)
    fullness = min(count_words(folded) / SHORT_WORDS, 1)
    return fullness * 0.6**early * 0.85 ** (len(places) + len(_OF_ONESELF.findall(folded)))


def _opening(first_turn: Sequence[Line], said: Counter[str]) -> list[Spot]:
    """The chair says what the meeting is about, and goes on to introduce those who will speak."""
    others = said.keys() - {first_turn[0].context.speaker}

    def introduced(at: int) -> int:
        return sum(said[n] for n in others if " ".join(n.split()[:2]) in first_turn[at].text)

    at = max(range(len(first_turn)), key=introduced)
    if introduced(at) <= INTRODUCED * sum(said[name] for name in others):
        return []
    before = [line for line in first_turn[max(at - 1, 0) : at] if not _is_question(line)]
    subject = [line for line in before if not cues.COURTESY.search(fold(line.text))]
    told = [line for line in subject if count_words(line.text) >= SHORT_WORDS / 2]
    return [line.spot for line in (*told, first_turn[at])]


async def is_talk(scope: Scope, library: Library) -> bool:
    """In a transcript the answer is a turn or more, and the best match is often the question."""
    documents = scope.documents
    if len(documents) != 1:
        return False
    spots = await library.read(documents[0], passages=SAMPLED_PASSAGES)
    some = [await library.context(spot) for spot in spots[:: len(spots) // 10 + 1]]
    speakers = [context.speaker for context in some if context.speaker]
    return len(speakers) > 0.8 * len(some) and len(set(speakers)) > 1
