"""Whether a sentence that both editions seem to bear out follows the old one where they differ."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from factdesk.agents.evidence.conflict_force import force_spans
from factdesk.agents.evidence.policy import speaks_of_old_text
from factdesk.agents.evidence.wording import content_terms
from factdesk.agents.text.words import Word, words_in
from factdesk.contracts.claims import Amendment
from factdesk.contracts.sources import Citation, SourceCard

_AS_CHANGED = re.compile(
    r"删|取消|不再|改|调整|替换|取代|[由从].{1,40}[为到至]"
    r"|\b(?:remov|drop|delet|replac|chang|amend|revis|no longer|instead of|from .{1,60} to )",
    re.IGNORECASE,
)


def states_old_as_current(text: str, amendment: Amendment, old: SourceCard) -> bool:
    """For a sentence that cites both wordings of a change, and so would pass on the old one."""
    if speaks_of_old_text(text, old) or _AS_CHANGED.search(text):
        return False
    return not amendment.new or follows_old(text, amendment.old, amendment.new)


def follows_old(text: str, old: Sequence[Citation], new: Sequence[Citation]) -> bool:
    """Entailment models overlook a word or two, and an amendment is often no more than that."""
    was, now = (" ".join(span.quote for span in spans) for spans in (old, new))
    said, before, after = map(_words, (text, was, now))
    kept_from_old = (said & before) - after
    kept_from_old = {word for word in kept_from_old if word.isascii() or word not in now}
    if len(kept_from_old) > len((said & _words(new[0].quote)) - before):
        return True
    return _lacks_new_limit(said, old[0].quote, new[0].quote)


def _words(text: str) -> set[str]:
    return {key for word in words_in(text) if (key := _key(word))}


def _key(word: Word) -> str:
    """Empty unless it is a word of content."""
    if word.text.isascii():
        return next(iter(content_terms(word.text)), "")
    return word.text if len(word.text) > 1 and word.text.isalpha() else ""


def _lacks_new_limit(said: set[str], was: str, now: str) -> bool:
    """As when "a vessel may" became "a fishing vessel may", and the sentence has only vessels."""
    force = next(iter(force_spans(now)), (0, 0))[0]
    before, after = words_in(was), [word for word in words_in(now) if word.end <= force]
    old, new = ([word.text for word in words] for words in (before, after))
    for change, _, _, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "insert" and end < len(after):
            added = {_key(word) for word in after[start:end]} - {""}
            # After a comma or an "or", the new words name one more party and limit nobody.
            modifies = after[end - 1].is_content or after[end - 1].text == "的"
            if modifies and _key(after[end]) in said and added and added.isdisjoint(said):
                return True
    return False
