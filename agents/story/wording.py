"""What the story graph says in its own words, in the language of the report or the document."""

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.values import Language, one_line, shortened

TITLE_CHARACTERS = 120
LINE_CHARACTERS = 240


class Wording(Phrases):
    def __init__(self, language: Language) -> None:
        super().__init__("story", language)

    def each(self, key: str, texts: list[str], most: int = 3) -> list[str]:
        """A line for each of the first few."""
        lines = [self(key, short(text, LINE_CHARACTERS)) for text in texts[:most]]
        return lines + ([self("more", len(texts) - most)] if len(texts) > most else [])


def short(text: str, most: int = TITLE_CHARACTERS) -> str:
    return shortened(one_line(text[: 4 * most]), most)


def lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))
