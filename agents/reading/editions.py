"""Which sources are versions of one text, and which text replaces which."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, cmp_to_key
from itertools import combinations
from pathlib import PurePosixPath

from factdesk.agents.reading.context import Contexts, contexts_of
from factdesk.agents.reading.overlap import copied_share, plain, term_set
from factdesk.agents.text.dates import RECENT_YEAR
from factdesk.agents.text.normal import fold
from factdesk.contracts.sources import Source

# With no issuer to go by, two texts of one title must share this much wording to be versions.
SHARED_BY_VERSIONS = 0.1
# Any other document is a version of another if it is marked as one and shares this much.
SHARED_BY_MARKED_VERSIONS = 0.2
OPENING_CHARACTERS = 160  # where a text says what it is about

_EDITION_MARK = re.compile(
    r"\((?:[^()]{0,20}(?:修订|修正|修改|试行|暂行|稿|草案|版|revis|amend|edition|version|draft)"
    r"[^()]{0,20}|\d{4}年?)\)|\b(?:v|version |rev\.? ?)\d+(?:\.\d+)*\b|^中华人民共和国"
)
_FILE_MARK = re.compile(
    r"(?<![a-z])(?:(?:v|ver|version|rev)[ _.-]?\d+(?:\.\d+)*"
    r"|old|draft|original|previous|(?P<late>new|final|revised|amended|updated|current))"
    r"(?![a-z])|[旧原]版|[初草]稿|草案|征求意见稿|(?P<late_zh>新版|修[订改正][版稿]|[终定]稿)"
    rf"|(?<!\d){RECENT_YEAR}(?:[-_.]?\d\d){{0,2}}(?!\d)(?:年?版|年修[订正]|年)?"
)
# A rule stays in force until it is revised. A report of the same title is another year's.
_RULE = re.compile(
    r"(?:法|法典|条例|规定|细则|规则|规程|章程|准则|守则|指南|指引|标准|规范|制度|目录|清单|手册)$"
    r"|\b(?:act|law|code|regulations?|rules|by-?laws?|ordinance|policy|guidelines|standard"
    r"|handbook|manual|charter|statutes?)$"
)
_REPORT = re.compile(r"报告|公报|年报|\b(?:report|bulletin|review)\b")
_DRAFT = re.compile(r"草案|征求意见|送审稿|\bdraft\b|\bproposed\b")
_TAKES_EFFECT = re.compile(r"自(\d{4})年(\d{1,2})月(\d{1,2})日起(?:施行|实施|执行)")
_ENDS_A_TEXT = re.compile(
    r"废止|(?:同时|自行|即行)失效|停止执行"
    r"|\b(?:repeal(?:s|ed)|supersede[sd]|revoke[sd]|replaces|rescind(?:s|ed))\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[。；;，\n]|\.\s+(?=[A-Z])")
_CLAUSE_REACH = 400
_NO_WHOLE_REPEAL = re.compile(
    r"[不未][予再被]?废止|[拟如若]|建议|》(?:\([^()]{0,40}\))?(?:中|的|第.{1,8}条)"
    r"|\b(?:not|nothing|if|would|may|(?:repealed|superseded|revoked|rescinded) by)\b"
    r"|\b(?:section|article|paragraph|clause|part)s? [\d(][^ ]* of\b"
)
_NUMBER = re.compile(r"\d{4}[〕\]]\d+号")


class Edition:
    """One source, with what is worked out about it at most once."""

    def __init__(self, source: Source) -> None:
        self.card = source.card
        self.about = source.card.about
        self.text = source.document.text
        self.guide = source.document.guide or {}
        self.document = source.document
        self._stem = fold(PurePosixPath(source.card.name).stem)

    @cached_property
    def contexts(self) -> Contexts:
        return contexts_of(self.card.name, self.document)

    @cached_property
    def plain(self) -> str:
        return plain(self.text)

    @cached_property
    def title(self) -> str:
        """The title that every version has."""
        return _EDITION_MARK.sub("", fold(self.about.title)).strip(" ,-—:《》")

    @cached_property
    def file_title(self) -> str:
        """The file's name without what tells its versions apart."""
        return " ".join(plain(_FILE_MARK.sub(" ", self._stem)).split())

    @cached_property
    def file_version(self) -> tuple[int, ...]:
        """The order that its file's name gives it: "old", no mark, v2 or 2024, "final"."""
        marks = list(_FILE_MARK.finditer(self._stem))
        if any(mark["late"] or mark["late_zh"] for mark in marks):
            return (2,)
        numbers = _numbers(" ".join(mark[0] for mark in marks))
        return (1, *numbers) if numbers else (-1,) if marks else (0,)

    @cached_property
    def is_marked(self) -> bool:
        """Whether it says that it is one version. A date alone may be another day's record."""
        named = any(not mark[0][0].isdigit() for mark in _FILE_MARK.finditer(self._stem))
        return named or bool(self.about.version or _EDITION_MARK.search(fold(self.about.title)))

    @cached_property
    def opening(self) -> str:
        """The first words after its title."""
        start = next((block.start for block in self.document.blocks if block.is_evidence), 0)
        return self.text[start : start + OPENING_CHARACTERS]

    @cached_property
    def opening_terms(self) -> frozenset[str]:
        return term_set(f"{self.about.issuer} {self.about.title} {self.opening}")

    @property
    def is_rule(self) -> bool:
        return bool(_RULE.search(self.title))

    @property
    def is_report(self) -> bool:
        return bool(_REPORT.search(self.title))

    @cached_property
    def date(self) -> str:
        """Of this version: its own, or else the year in its title's mark of edition."""
        marks = " ".join(_EDITION_MARK.findall(fold(self.about.title)))
        return self.about.date or "".join(re.findall(r"\b\d{4}", marks)[:1])

    @cached_property
    def in_force(self) -> bool:
        """A draft, or a text whose day has not come, replaces nothing."""
        starts = _TAKES_EFFECT.findall(self.text)
        day = "{}-{:0>2}-{:0>2}".format(*starts[-1]) if starts else ""
        draft = _DRAFT.search(fold(f"{self.about.title} {self.about.version}"))
        return not draft and day <= self.card.accessed

    @cached_property
    def repeals(self) -> tuple[str, ...]:
        """The clauses in which it ends another text."""
        clauses = map(fold, _clauses_around(_ENDS_A_TEXT, self.text))
        return tuple(clause for clause in clauses if not _NO_WHOLE_REPEAL.search(clause))


def are_versions(one: Edition, other: Edition) -> bool:
    if one.card.document_id and one.card.document_id == other.card.document_id:
        return True
    same_title = bool(one.title) and one.title == other.title
    issued = bool(one.about.issuer and other.about.issuer)
    if same_title and one.is_rule:
        if issued:
            return _same_body(one, other)
        return copied_share(one.plain, other.plain) >= SHARED_BY_VERSIONS
    if one.is_report and not (same_title and one.date[:4] == other.date[:4]):
        return False
    # One form of contract, signed with two people, is two documents: the files must match too.
    same_file = one.file_title == other.file_title and (same_title or bool(one.file_title))
    numbered = same_title and bool(one.about.version and other.about.version)
    if not (same_file or numbered) or not (one.is_marked or other.is_marked):
        return False
    if issued and not _same_body(one, other):
        return False
    return copied_share(one.plain, other.plain) >= SHARED_BY_MARKED_VERSIONS


@dataclass(frozen=True)
class History:
    """The editions of one document."""

    editions: tuple[Edition, ...]  # oldest first; as they were given where nothing tells
    in_force: Edition | None  # none where the sources do not tell which


def histories(sources: Iterable[Source | Edition]) -> list[History]:
    """Each document of which the sources hold two editions or more."""
    editions = [each if isinstance(each, Edition) else Edition(each) for each in sources]
    newest = successors(editions)
    groups = {edition.card.id: [edition] for edition in editions}
    for one, other in combinations(editions, 2):
        first, second = groups[one.card.id], groups[other.card.id]
        if first is not second and are_versions(one, other):
            first += second
            groups |= {edition.card.id: first for edition in second}
    found = []
    for group in {id(group): group for group in groups.values() if len(group) > 1}.values():
        ordered = sorted(group, key=cmp_to_key(_order))
        standing = [e for e in ordered if e.in_force and e.card.id not in newest]
        found.append(History(tuple(ordered), standing[0] if len(standing) == 1 else None))
    return found


def _order(one: Edition, other: Edition) -> int:
    return _follows(one, other) - _follows(other, one)


def _follows(new: Edition, old: Edition) -> bool:
    if new.card.document_id and new.card.document_id == old.card.document_id:
        return new.card.version > old.card.version
    return _is_later(new, old)


def successors(editions: list[Edition]) -> dict[str, str]:
    """For each source that another replaces, the id of the newest in its line."""
    pairs = {(a.card.id, b.card.id) for a, b in _related(editions) if _replaces(b, a)}
    dates = {edition.card.id: edition.date for edition in editions}
    # Two texts that each claim to replace the other are left for a person.
    one_way = sorted((dates[new], old, new) for old, new in pairs if (new, old) not in pairs)
    following = {old: new for _, old, new in one_way}
    newest = {}
    for old, new in following.items():
        seen = {old}
        while new in following and new not in seen:
            seen.add(new)
            new = following[new]
        if new not in following:
            newest[old] = new
    return newest


def _related(editions: list[Edition]) -> Iterator[tuple[Edition, Edition]]:
    """Each with those that could replace it. Comparing every pair would be quadratic."""
    named: dict[tuple[str, str], list[Edition]] = defaultdict(list)
    for each in editions:
        names = {"id": each.card.document_id, "title": each.title, "file": each.file_title}
        for kind, name in names.items():
            named[kind, name] += [each] if name else []
    for (kind, _), alike in named.items():
        # Two files called README are no versions unless one says so.
        for one in (e for e in alike if kind == "id" or e.is_marked or e.is_rule):
            for other in (other for other in alike if other is not one):
                yield from ((one, other), (other, one))
    ending = (edition for edition in editions if len(editions) > 1 and edition.repeals)
    yield from ((old, new) for new in ending for old in editions if old is not new)


def _replaces(new: Edition, old: Edition) -> bool:
    if new.card.document_id and new.card.document_id == old.card.document_id:
        return new.card.version > old.card.version
    if not new.in_force or _is_later(old, new):
        return False
    if are_versions(new, old) and (_is_later(new, old) or _DRAFT.search(fold(old.about.title))):
        return True
    # Only a text's own makers, or a government, can end it.
    entitled = new.about.official or not old.about.official
    return entitled and any(_names(clause, old, new) for clause in new.repeals)


def _is_later(one: Edition, other: Edition) -> bool:
    """2023 is not later than 2023-09. On one date, or with none, a version number decides."""
    known = min(len(one.date), len(other.date))
    if one.date[:known] != other.date[:known]:
        return one.date[:known] > other.date[:known]
    if one.about.version and other.about.version:
        return _numbers(one.about.version) > _numbers(other.about.version)
    # contract.docx comes after contract_old.docx, and before contract_v2.docx.
    named_alike = one.file_title == other.file_title and bool(one.file_title or not known)
    return named_alike and one.file_version > other.file_version


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", text)))


def _names(clause: str, old: Edition, new: Edition) -> bool:
    number = fold(old.about.number)
    if number and plain(number) in plain(clause):
        return True
    if _NUMBER.search(number) and _NUMBER.search(clause):
        return False  # the same title under another number
    if old.about.issuer and new.about.issuer and old.title == new.title:
        return _same_body(old, new) and plain(old.title) in plain(clause)
    quoted = (_EDITION_MARK.sub("", name) for name in re.findall(r"《([^《》]+)》", clause))
    in_english = old.title.isascii() and " " in old.title
    return old.title in quoted or (in_english and plain(old.title) in plain(clause))


def _same_body(one: Edition, other: Edition) -> bool:
    """A legislature is the same body from one term to the next."""
    first, second = (
        plain(re.sub(r"第.{1,4}[届次](?:会议)?", "", e.about.issuer)) for e in (one, other)
    )
    return first == second


def _clauses_around(word: re.Pattern[str], text: str) -> Iterator[str]:
    for found in word.finditer(text):
        before = text[max(0, found.start() - _CLAUSE_REACH) : found.start()]
        after = text[found.start() : found.end() + _CLAUSE_REACH]
        yield _CLAUSE_END.split(before)[-1] + _CLAUSE_END.split(after)[0]
