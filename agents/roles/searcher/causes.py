"""A question that asks why is answered by a cause, and not by all that is said of its subject."""

import re

from factdesk.agents.reading import cues
from factdesk.agents.reading.question import Question
from factdesk.agents.reading.topic import says
from factdesk.agents.roles.searcher.reading import Reading
from factdesk.agents.text.answer_types import ASKING
from factdesk.agents.text.normal import fold
from factdesk.agents.text.sentences import sentences
from factdesk.contracts.claims import Candidate
from factdesk.contracts.language import language_of

SAME_EVENT = 0.75  # of the question's words, and a quote tells of what is asked about

# The models take this for "how long", and answer with any time limit.
_WHY_SO_LONG = re.compile(
    r"why (?:did|does|do|has|have|is|are|was|were) (?:it|(.+?)) (?:tak|last)\w* "
    r"(?:\w+ ){0,2}long(?: time)?\b(.*)",
    re.IGNORECASE,
)
_DELAY = "delay"


def as_cause(question: str) -> str:
    """To ask why a thing took long is to ask what delayed it."""
    if found := _WHY_SO_LONG.fullmatch(question):
        return f"What caused the {_DELAY} in {(found[1] or '') + found[2]}".replace("  ", " ")
    return question


def asks_only_why(question: Question) -> bool:
    """Not "Is the margin rising? If not, explain why", which a figure may answer."""
    asked = cues.spans_of(question.folded, cues.WHY)
    is_sole = not ASKING.search(cues.without(question.folded, asked))
    return bool(asked) and is_sole and len(sentences(question.text)) == 1


def keep_to_causes(reading: Reading) -> bool:
    """Whether the quotes still answer. With no cause among them, they are partial or related."""
    question = reading.scope.question
    words = [word.text for word in question.topic if not cues.CAUSE.fullmatch(word.text)]
    quotes = [each for each in reading.quotes.candidates() if not each.reserve]
    origins = reading.library.origins
    source_ids = reading.library.collection.layout.source_ids
    own = [origins[source_ids.index(each.citations[0].source_id)] for each in quotes]
    # A rule gives no reasons, a correction needs none, and words do not cross languages.
    is_telling = all(not o.law and o.language == language_of(question.text) for o in own)
    if not (words and is_telling) or any(each.corrects for each in quotes):
        return True
    told = [f"{_with_headings(each)} {o.label}" for each, o in zip(quotes, own, strict=True)]
    subject = [word for word in words if word != _DELAY]
    for each, text in zip(quotes, told, strict=True):
        if cues.CAUSE.search(fold(_with_headings(each))) and any(says(text, w) for w in subject):
            return True
    share = max((sum(says(text, word) for word in words) / len(words) for text in told), default=0)
    if share >= SAME_EVENT:
        reading.is_partial |= share < 1
        return True
    reading.quotes.set_apart()
    return False


def _with_headings(quote: Candidate) -> str:
    return " ".join([*quote.citations[0].locator.headings, quote.text])
