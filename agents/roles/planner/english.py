"""Splits an English question into what it asks, one thing at a time."""

import re

from factdesk.agents.text.names import names_in
from factdesk.agents.text.sentences import sentences

MAX_SUBJECT_WORDS = 8

_WH = r"(?:what|when|where|why|how|who|which)"
_AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|must|may)"
# ", and how long does it last" asks anew; "and who is an actor" only describes.
_NEXT_QUESTION = re.compile(
    rf"(?:,? and|;) (?=(?:(?:in|by|for|to|at|under) )?(?:what|when|where|why|how)\b \w)"
    rf"|(?:, and|;) (?={_WH}\b \w)",
    re.IGNORECASE,
)
# In a list of questions, only the last has its "and".
_LISTED_QUESTION = re.compile(
    rf", (?=(?:what|when|where|why|who|how) {_AUXILIARY}\b|how (?:m(?:uch|any)|long|often)\b)"
)
_OPENS_QUESTION = re.compile(rf"(?:\w+ )?{_WH}\b|{_AUXILIARY}\b", re.IGNORECASE)
_NUMBERING = re.compile(r"^(?:\(?\d{1,2}[.)]|[-*•])\s+|^(?:And|Also),?\s+")
PRONOUN = re.compile(r"\b(?:(its|their|his|her(?= \w))|it|they|them|he|she|him)\b")
_SUBJECT = re.compile(rf"\b{_AUXILIARY} ((?:the |an? )?[\w' -]+?)(?: \w+ed)?\??$")
_COMPARISON = re.compile(
    r"(?:compare|contrast|what (?:is|are) the differences? between) (?P<first>.+?) "
    r"(?:and|with|vs\.?|versus) (?P<second>.+?)(?P<aspect> (?:on|in terms of|regarding) .+?)?[.?]?",
    re.IGNORECASE,
)
_RESPECTIVELY = re.compile(
    r"(?P<head>.+ (?:of|for|in) )(?P<first>[^,]+?) and (?P<second>[^,]+?),? respectively\??"
)


def split(question: str) -> list[str]:
    parts = [part for sentence in _questions(question) for part in _halves(sentence)]
    return [part[0].upper() + part[1:] for part in parts]


def _questions(question: str) -> list[str]:
    """A sentence that only sets the scene goes with the question that it leads to."""
    questions, scene = [], []
    for sentence in sentences(question):
        if any(map(str.isalpha, sentence)):
            scene.append(_NUMBERING.sub("", sentence))
        quoted = " ".join(scene).count('"') % 2
        if scene and sentence.endswith("?") and not quoted:
            questions.append(" ".join(scene))
            scene = []
    if scene and questions and not _OPENS_QUESTION.match(scene[0]):
        return questions  # "Be brief." asks nothing
    return [*questions, " ".join(scene)] if scene else questions


def _halves(sentence: str) -> list[str]:
    halves = _NEXT_QUESTION.split(sentence)
    if len(halves) == 1 or not _OPENS_QUESTION.match(sentence) or len(halves[0].split()) < 3:
        return [sentence]
    listed = [each for half in halves for each in _LISTED_QUESTION.split(half)]
    return [each.rstrip("?") + "?" for each in listed]


def carry(part: str, first: str) -> str:
    names = [name for name in names_in(first) if not first.startswith(name)]
    described = _SUBJECT.search(first)
    subject = names[0] if names else described[1] if described else ""
    if not subject or subject.lower() in part.lower() or len(subject.split()) > MAX_SUBJECT_WORDS:
        return part
    # In "What did the audit find about Neverport, and what does it advise?", "it" is the audit.
    is_aside = re.search(rf"\b(?:about|at|in|on) (?:the )?{re.escape(subject)}", first)
    if names and not is_aside and " it take" not in part:  # that "it" stands for nothing
        subject = f"the {subject}" if f" the {subject}" in first else subject
        named, count = PRONOUN.subn(lambda found: subject + ("'s" if found[1] else ""), part, 1)
        if count:
            return named
    stands_alone = any(not part.startswith(name) for name in names_in(part))
    return part if stands_alone and not PRONOUN.search(part) else f"{subject}: {part}"


def by_thing(part: str) -> list[str]:
    if found := _RESPECTIVELY.fullmatch(part):
        return [f"{found['head']}{found[side]}?" for side in ("first", "second")]
    if found := _COMPARISON.fullmatch(part):
        first, second, aspect = found["first"], found["second"], found["aspect"] or ""
        shared = re.match(r".+ (?:of|in|for) ", first)
        if shared and not re.search(r" (?:of|in|for) ", second):
            second = shared.group() + second
        things = [*first.rstrip(",").split(", "), second] if not shared else [first, second]
        return [each[0].upper() + each[1:] + aspect for each in things]
    return [part]
