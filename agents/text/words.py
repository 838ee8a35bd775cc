"""Words and their parts of speech. Chinese has no spaces, so a dictionary tells where words end."""

from functools import lru_cache
from typing import NamedTuple

from factdesk.agents.text import jieba
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import STOP_WORDS

# Tags begin with these for particles, prepositions, conjunctions, pronouns, numerals, measure
# words, directions, exclamations and punctuation.
_FUNCTION_TAGS = tuple("upcrmqfyox")
_NAME_TAGS = ("nr", "ns", "nt", "nz")


class Word(NamedTuple):
    text: str  # folded
    start: int
    end: int
    tag: str  # "eng" for a word in Latin letters

    @property
    def is_content(self) -> bool:
        if self.tag == "eng":
            return self.text not in STOP_WORDS and len(self.text) > 1
        is_noun = self.tag.startswith(("n", "j"))
        return not self.tag.startswith(_FUNCTION_TAGS) and (is_noun or len(self.text) > 1)

    @property
    def is_name(self) -> bool:
        return self.tag.startswith(_NAME_TAGS) and len(self.text) > 1


def folded_in_place(text: str) -> str:
    """`fold`, but for any character that it would lengthen, so that offsets hold."""
    folded = fold(text)
    if len(folded) == len(text):
        return folded
    return "".join(each if len(each := fold(character)) == 1 else character for character in text)


@lru_cache(maxsize=2048)
def words_in(text: str) -> tuple[Word, ...]:
    found, at = [], 0
    for word, tag in jieba.tag(folded_in_place(text)):
        found.append(Word(word, at, at + len(word), tag))
        at += len(word)
    return tuple(word for word in found if word.text.strip())
