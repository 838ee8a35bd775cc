"""The words in which a unit's two editions differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from factdesk.agents.reading.changes.alignment import Match
from factdesk.agents.reading.changes.units import FIGURE, REFERENCE, Unit

MIN_REPLACEMENTS = 3
LEFT_OVER = 0.2  # of a replaced term's uses, which the new edition may still have

Tokens = tuple[str, ...]

_FORCES = {
    "must": "应当 应 必须 须 shall must will",
    "should": "should",
    "may": "可以 可 有权 may can",
    "not": "不得 禁止 严禁 不 未 无 不予 不能 无需 无须 cannot not no never nor neither without",
    "unless": "除外 unless except only",
    "least": "以上 至少 least",
    "most": "以下 最多 most",
}
# The words that say who must, may or may not, each with its force.
DUTIES = {word: force for force, words in _FORCES.items() for word in words.split()}
_JOINING = frozenset(["and", "和", "并", "且", "并且"])
_IDLE = frozenset(["的", "了", "之", "a", "an", "the", "s", REFERENCE])
_SAME = {
    "或": "或者",
    "及": "和",
    "与": "和",
    "以及": "和",
    "但": "但是",
    "应": "应当",
    "可": "可以",
}


class Edit(NamedTuple):
    old: Tokens
    new: Tokens

    @property
    def tokens(self) -> Tokens:
        return self.old + self.new

    @property
    def is_substance(self) -> bool:
        return any(token in DUTIES or token.startswith(FIGURE) for token in self.tokens)


def tokens_of(units: Iterable[Unit]) -> Tokens:
    return tuple(_SAME.get(t, t) for unit in units for t in unit.tokens if t not in _IDLE)


def edits_between(old: Tokens, new: Tokens) -> list[Edit]:
    """None for words that were only cut differently."""
    if "".join(old) == "".join(new):
        return []
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    edits = (Edit(old[a:b], new[c:d]) for step, a, b, c, d in steps if step != "equal")
    return [edit for edit in edits if "".join(edit.old) != "".join(edit.new)]


def replacements(matches: Sequence[Match]) -> dict[Edit, list[Match]]:
    """Each term that was replaced throughout, with the matches that show it."""
    found = defaultdict(list)
    for match in matches:
        if match.old and match.new:
            for edit in set(edits_between(tokens_of(match.old), tokens_of(match.new))):
                found[edit].append(match)
    old = _joined(tokens_of(unit for match in matches for unit in match.old))
    new = _joined(tokens_of(unit for match in matches for unit in match.new))
    throughout = {}
    for edit, shown in sorted(found.items(), key=lambda item: (-len(item[0].old), item[0])):
        if len(shown) >= MIN_REPLACEMENTS and edit.old and not edit.is_substance:
            term = _joined(edit.old)
            if new.count(term) <= LEFT_OVER * old.count(term):
                throughout[edit] = shown
    return throughout


def edits_beyond(match: Match, replaced: Iterable[Edit]) -> list[Edit]:
    """What differs once the terms that were replaced throughout are replaced here too."""
    old, new = tokens_of(match.old), tokens_of(match.new)
    if old == new:
        return []
    before, after = _joined(old), _joined(new)
    for edit in replaced:
        if _joined(edit.old) not in after:
            before = before.replace(_joined(edit.old), _joined(edit.new))
    edits = edits_between(tuple(before.replace("\n", "").split("\t")[:-1]), new)
    split = len(match.old) != len(match.new)
    return [edit for edit in edits if not (split and _JOINING.issuperset(edit.tokens))]


def net(edits: Sequence[Edit]) -> Edit:
    """The words that went and came, leaving out those that only moved."""
    old = Counter(token for edit in edits for token in edit.old)
    new = Counter(token for edit in edits for token in edit.new)
    return Edit(tuple((old - new).elements()), tuple((new - old).elements()))


def _joined(tokens: Tokens) -> str:
    """In a form in which one run of tokens is found in another as a substring."""
    return "".join(f"\n{token}\t" for token in tokens)
