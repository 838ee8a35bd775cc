"""What is no node: a formula, a piece of a sentence, or a paper's apparatus."""

import unicodedata

from factdesk.agents.maps.works import Work
from factdesk.agents.text.terms import STOP_WORDS
from factdesk.contracts.language import count_words
from factdesk.contracts.sources import Citation

NAME_CHARACTERS = 60
NAME_WORDS = 7
_IN_PROSE = "+~×<>±→"  # symbols of mathematics that plain sentences use too
_ENDS = tuple('.!?。！？”")')


def has_formula(text: str) -> bool:
    """By the signs of mathematics, and the accents that a PDF sets beside a variable."""
    signs = {c for c in text if unicodedata.category(c) == "Sm" or c in "ˆ˜\\"}
    return bool(signs.difference(_IN_PROSE))


def is_name(text: str) -> bool:
    """Of a method, a dataset or a concept."""
    words = text.split()
    return (
        len(text) <= NAME_CHARACTERS
        and count_words(text) <= NAME_WORDS
        and sum(map(str.isalnum, text)) > 1
        and any(map(str.isalpha, text))
        and not (has_formula(text) or set(text) & set("^{}[],;，。；"))
        and not {words[0], words[-1]} & STOP_WORDS
    )


def is_fragment(text: str, cited: Citation, paper: Work) -> bool:
    """Of a passage that a report quotes from a paper. On a map it would have to stand alone."""
    block = paper.block_at(cited.end - 1)
    is_front_matter = cited.end <= (paper.abstract or (0, 0))[0]
    is_apparatus = is_front_matter or bool(block and block.kind in ("table_row", "footnote"))
    opening = text.split()[0]
    is_cut = (opening.isalpha() and opening.islower()) or not text.endswith(_ENDS)
    return is_apparatus or is_cut or has_formula(text)
