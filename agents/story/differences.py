"""What became of the sentences of one text in the next."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from factdesk.agents.story.wording import LINE_CHARACTERS, Wording, short
from factdesk.agents.text.terms import terms

LEAST_ALIKE = 0.6  # Dice's coefficient over terms
MOST_PAIRED = 300  # beyond that, a text has been rewritten rather than revised
MOST_SHOWN = 3


@dataclass(frozen=True)
class Difference:
    revised: dict[str, str]  # from the new wording to the old
    added: list[str]
    removed: list[str]

    def told(self, say: Wording) -> list[str]:
        told = []
        for new, old in list(self.revised.items())[:MOST_SHOWN]:
            told += [
                say(key, text) for key, text in zip(("was", "now"), _focused(old, new), strict=True)
            ]
        if len(self.revised) > MOST_SHOWN:
            told.append(say("more", len(self.revised) - MOST_SHOWN))
        return told + say.each("added", self.added) + say.each("removed", self.removed)


def difference(before: Sequence[str], after: Sequence[str]) -> Difference:
    had, has = dict.fromkeys(before), dict.fromkeys(after)
    gone, new = [t for t in had if t not in has], [t for t in has if t not in had]
    revised = _paired(gone[:MOST_PAIRED], new)
    reworded = set(revised.values())
    return Difference(
        revised, [t for t in new if t not in revised], [t for t in gone if t not in reworded]
    )


def _paired(gone: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """The likest pairs first, and each sentence in at most one."""
    sizes, holding = [], defaultdict(list)
    for at, text in enumerate(gone):
        sizes.append(len(its := set(terms(text))))
        for term in its:
            holding[term].append(at)
    pairs = []
    for position, text in enumerate(new if gone else ()):
        its = set(terms(text))
        for at, shared in Counter(at for term in its for at in holding.get(term, ())).items():
            if (alike := 2 * shared / (len(its) + sizes[at])) >= LEAST_ALIKE:
                pairs.append((-alike, position, at))
    taken: dict[int, int] = {}
    used = set()
    for _, position, at in sorted(pairs):
        if position not in taken and at not in used:
            taken[position] = at
            used.add(at)
    return {new[position]: gone[at] for position, at in sorted(taken.items())}


def _focused(old: str, new: str) -> list[str]:
    """Long sentences are shown from just before where they part."""
    same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    same = min(len(old), len(new)) if same is None else same
    start = same - LINE_CHARACTERS // 3 if same > LINE_CHARACTERS * 2 // 3 else 0
    return [short("…" * bool(start) + text[start:], LINE_CHARACTERS) for text in (old, new)]
