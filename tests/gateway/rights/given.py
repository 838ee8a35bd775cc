"""Who has been given which words, worked out from the tables and apart from the code under test.

Every uploaded text has two marks: `q7z` in the line that reports quote, `w7z` in the rest of it.
"""

import re
from collections import defaultdict

MARK = re.compile(r"[qw]\d+z")


def marks_in(text):
    return set(MARK.findall(text.lower()))


class Given:
    def __init__(self, office, people):
        self.office, self.people = office, people
        self.marks = defaultdict(set)  # by user id; what was given once stays given
        self.readable = {}  # by user id: the source ids that they may open now

    async def update(self):
        rows = self.office.rows
        groups, shares = defaultdict(set), defaultdict(set)
        for user_id, group_id in await rows("select user_id, group_id from memberships"):
            groups[user_id].add(group_id)
        for library_id, group_id in await rows("select library_id, group_id from library_shares"):
            shares[library_id].add(group_id)
        versions = await rows(
            "select s.id, s.current, t.text, l.id, l.owner_id from sources s"
            " join texts t on t.digest = s.text_digest join documents d on d.id = s.document_id"
            " join libraries l on l.id = d.library_id"
        )
        texts = {id_: marks_in(text) for id_, _, text, *_ in versions}
        cited = await rows(
            "select owner_id, source_id from record_sources join records on id = record_id"
        )
        for user in (person.user for person in self.people):
            self.readable[user.id] = {
                id_
                for id_, current, _, library_id, owner_id in versions
                if owner_id == user.id or (current and shares[library_id] & groups[user.id])
            }
            self.marks[user.id].update(*(texts[id_] for id_ in self.readable[user.id]))

        # A record gives its owner nothing: all that it holds must have been theirs before.
        held = await self._held_in_records()
        for owner_id, source_id in cited:
            assert texts[source_id] <= self.marks[owner_id], "a record cites what was never given"
        for owner_id, marks in held.items():
            assert marks <= self.marks[owner_id], "a run stored what was never given"

        in_reports = await rows(
            "select owner_id, source_id from record_sources join records on id = record_id"
            " where kind = 'research'"
        )
        for user in (person.user for person in self.people):
            for owner_id in held:
                if owner_id == user.id or (user.may_decide and groups[owner_id] & groups[user.id]):
                    opened = cited if owner_id == user.id else in_reports
                    ids = {source_id for owner, source_id in opened if owner == owner_id}
                    self.readable[user.id] |= ids
                    quoted = {mark for mark in held[owner_id] if mark.startswith("q")}
                    self.marks[user.id].update(quoted, *(texts[id_] for id_ in ids))

    async def _held_in_records(self):
        held = defaultdict(set)
        for owner_id, text in await self.office.rows(
            "select owner_id, content from packages join records on id = record_id union all "
            "select owner_id, data from events join runs on runs.id = run_id"
            " join records on records.id = record_id"
        ):
            held[owner_id] |= marks_in(text)
        return held
