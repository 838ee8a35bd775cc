"""The names that a report is about."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from factdesk.agents.text.names import names_in
from factdesk.agents.text.places import NATION, SHORT_FORMS, place_of, provinces_in, spell_out
from factdesk.contracts.documents import About
from factdesk.contracts.language import HAN, language_of

MOST_NAMES = 5
LONGEST_NAME = 60

_QUOTED = re.compile(rf"[“\"]([{HAN}][{HAN}+]{{2,11}}|[A-Z][\w' ]{{2,40}})[”\"]")
# Chinese has no spaces, so a body's name is taken only where something marks its beginning.
_BODY = re.compile(
    rf"(?:^|(?<=[^{HAN}])|(?<=[由向经与据]))(?![由向经与据本该各])"
    rf"((?:(?![的了在和及或对将于是])[{HAN}]){{2,10}}?(?:人民政府|委员会|管理局|研究院|中心|公司|集团|大学))"
)
_TOWN = "(?:市|自治州|新区|县|区)"
_OF_ANYWHERE = re.compile("以上|地方|上级|下级|各级|本级|有关|相关")


def names_of(question: str, statements: Mapping[str, Sequence[About]]) -> dict[str, str]:
    """Each with a statement that concerns it. A statement comes with the sources that it cites."""
    names = _from_sources(question, statements)
    for name in _marked(question, list(statements)):
        names.setdefault(name, next(text for text in statements if name in text))
    return dict(list(names.items())[:MOST_NAMES])


def _from_sources(question: str, statements: Mapping[str, Sequence[About]]) -> dict[str, str]:
    """Nothing marks most Chinese names, but a source says what it is, whose and of where."""
    abbreviated = (spell_out(found["letters"]) for found in re.finditer(SHORT_FORMS, question))
    asked = " ".join([question, *(place for places in abbreviated for place in places)])
    names: dict[str, str] = {}
    for text, sources in statements.items():
        for name in (name for about in sources for name in _own_names(about)):
            if name in asked:
                names.setdefault(name, text)
    return names


def _own_names(about: About) -> Iterator[str]:
    if not about.title or language_of(about.title) != "zh":
        return
    place = place_of(about.title)
    if provinces_in(place):
        yield place
    elif place not in ("", NATION) and (
        town := re.search(f"{re.escape(place)}{_TOWN}", about.title)
    ):
        yield town[0]
    yield from (n for n in (about.title.removeprefix("中华人民共和国"), about.issuer) if len(n) > 2)


def _marked(question: str, statements: Sequence[str]) -> list[str]:
    """Those that the question and a statement share, or several statements; and cited titles."""
    said = "\n".join(statements)
    counts = Counter(name for text in (question, *statements) for name in _candidates(text))
    kept = [
        name
        for name, count in counts.most_common()
        if name in said
        and 2 < len(name) <= LONGEST_NAME
        and (count > 1 or name in question or f"《{name}》" in said)
        and _is_proper(name, question, said)
    ]
    return [name for name in kept if not any(name in other for other in kept if other != name)]


def _candidates(text: str) -> list[str]:
    bodies = [name for name in _BODY.findall(text) if not _OF_ANYWHERE.search(name)]
    return list(dict.fromkeys([*names_in(text), *_QUOTED.findall(text), *bodies]))


def _is_proper(name: str, question: str, said: str) -> bool:
    """One capitalised word must be asked about, and not only open sentences or qualify (Indian)."""
    if " " in name or not name.isascii():
        return True
    inside = re.search(
        rf"[a-z,] {re.escape(name)}\b|[{HAN}]{re.escape(name)}", f"{question}\n{said}"
    )
    return name in question and bool(inside) and not re.search(r"(?:[ci]an|ish|ese)$", name)
