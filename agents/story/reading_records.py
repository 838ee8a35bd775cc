"""Reads what is new in one record: reports, decisions, messages, and changes to what it cites."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.story import record_events, reports
from factdesk.agents.story.assignment import Assignment
from factdesk.agents.story.record_events import Decided, RecordEvent
from factdesk.agents.story.reports import Version, Wordings
from factdesk.agents.story.standing import Situation, replaced_by
from factdesk.agents.story.wording import short
from factdesk.contracts.gate import rule
from factdesk.contracts.package import Package
from factdesk.contracts.settlements import as_decided, settlements
from factdesk.contracts.story.findings import Holders, NewItem, Part, Piece, Snapshot, line_id
from factdesk.store import conversations, outdated, packages, records, rights
from factdesk.store.story import subjects
from factdesk.store.story.subjects import PackageVersion, ReadPosition, RecordVersion

TICK = 1e-6  # keeps in order what is stored to the second


class LineGone(Exception):
    """A story line went with a purged version, so its other versions must be read again."""

    def __init__(self, line_id: str) -> None:
        self.line_id = line_id


async def read_record(
    connection: AsyncConnection, job: Assignment, part: Part, pending: dict[str, Wordings]
) -> list[Piece]:
    """`pending` holds, by story line, what earlier parts found and may not have stored yet."""
    family = await subjects.record_versions(connection, job.user, part.id)
    record = next((each for each in family if each.id == part.id), None)
    if record is None:
        return [Piece(part)]  # no longer there, or no longer this user's to see
    story = line_id(job.user.id, record.root_record_id)
    if story not in pending:
        pending[story] = await subjects.wordings(connection, story)
        if await subjects.is_line_lost(connection, story):
            del pending[story]
            raise LineGone(story)
    return await _Reading(connection, job, part, family, story, pending[story]).pieces(record)


class _Reading:
    def __init__(
        self,
        connection: AsyncConnection,
        job: Assignment,
        part: Part,
        family: Sequence[RecordVersion],
        story: str,
        wordings: Wordings,
    ) -> None:
        self._connection, self._job, self._part = connection, job, part
        self._family, self._story, self._wordings = family, story, wordings
        self._sealed: dict[str, list[PackageVersion]] = {}
        self._seen: dict[str, dict[str, ReadPosition]] = {}
        self._versions: dict[tuple[str, int], Version] = {}
        self._pieces: list[Piece] = []
        self._early = self._late = False

    async def pieces(self, record: RecordVersion) -> list[Piece]:
        job, newest = self._job, self._family[-1]
        own = await self._version(record)
        decisions = await self._decisions(own)
        said, tally = await self._messages(own)
        changes = await self._changes(record)
        mine = [each for each in decisions if each.source.holders.record_id == record.id]
        due = [each for each in (*mine, *said, *changes) if self._is_due(each.source)]
        # What happened in the period makes sense only beside the report that it happened to.
        needed = {each.decision.package_digest for each in due if isinstance(each, Decided)}
        await self._reports(record, needed | ({own.digest} if due else set()))
        for each in due:
            found = [each.event]
            if isinstance(each, Decided):
                on = await self._decided_on(record, each)
                earlier = replaced_by(each, decisions)
                found += record_events.consequences(each, earlier, on, self._wordings)
            self._add(record, each.source, found)

        end = Piece(self._part, line_id=self._story)
        if not (self._pieces or await self._seen_of(record)):
            return [end]
        situation = await self._situation(record, decisions, said, changes)
        end.standing = await asyncio.to_thread(situation.standing)
        end.hints = situation.hints
        head = situation.head.make.source.id
        read_now = any(piece.snapshot and piece.snapshot.id == head for piece in self._pieces)
        was = (await self._seen_of(newest)).get(head)
        if not self._late and (read_now or (was and was.kept)):
            end.items = [*situation.open_events, situation.summary]
        if not self._late:
            end.mark = job.mark(record.updated_at, tally, skipped_early=self._early)
        return [*self._pieces, end]

    def _is_due(self, source: Snapshot) -> bool:
        unread = self._job.resume_at(self._seen[self._part.id], source.id) is not None
        return unread and self._is_in_period(source.time)

    def _is_in_period(self, time: float) -> bool:
        early, late = self._job.is_early(time), self._job.is_late(time)
        self._early, self._late = self._early or early, self._late or late
        return not (early or late)

    def _add(self, record: RecordVersion, source: Snapshot, found: Sequence[NewItem]) -> None:
        first, report = self._family[0], self._versions[record.id, record.package_version]
        held = Holders(record.id, first.id if first.id != record.id else None)
        question, title = report.content.inputs.task.question, short(record.title, 200)
        named = source if source.kind == "report" else report.make.source
        line = NewItem(
            *(self._story, "story_line", "research", self._story, held, source.time, title),
            text=short(question, 600) if question != title else "",
            references=(named.saying(report.title),),
        )
        start = self._job.resume_at(self._seen[record.id], source.id) or 0
        self._pieces += self._job.pieces(self._part, source, start, line, found)

    async def _reports(self, record: RecordVersion, needed: set[str]) -> None:
        """Drafts on the way to a report are left out, unless somebody decided on one."""
        at = self._family.index(record)
        earlier: tuple[RecordVersion, int | None] | None = (
            (self._family[at - 1], None) if at else None
        )
        for package_versions in await self._sealed_of(record):
            if not (package_versions.final or package_versions.digest in needed):
                continue
            id_ = reports.report_id(self._job.user.id, record.id, package_versions.version)
            unread = self._job.resume_at(self._seen[record.id], id_) is not None
            if unread and (
                package_versions.digest in needed or self._is_in_period(package_versions.time)
            ):
                version = await self._version(record, package_versions.version)
                last = await self._version(*earlier) if earlier else None
                found = await asyncio.to_thread(reports.story_of, version, last, self._wordings)
                self._add(record, version.make.source, found)
            earlier = (record, package_versions.version)

    async def _decisions(self, own: Version) -> list[Decided]:
        by_id, found, time = {each.id: each for each in self._family}, [], 0.0
        for record_id, decision in await subjects.decided(self._connection, by_id):
            record, made = by_id[record_id], _seconds(decision.time)
            package_versions = await self._sealed_of(record)
            # A purge gives a version a new digest; the decision still follows it in time.
            on = next(
                (each for each in package_versions if each.digest == decision.package_digest), None
            )
            on = on or next(
                (each for each in package_versions[::-1] if each.time < made + 1),
                package_versions[0],
            )
            time = max(made, max(on.time, time) + TICK)
            label = reports.version_label(own.say, record.version_no, on.version)
            found.append(record_events.decided(own, record_id, label, decision, time))
        return found

    async def _decided_on(self, record: RecordVersion, decided: Decided) -> Version | None:
        for package_versions in await self._sealed_of(record):
            if package_versions.digest == decided.decision.package_digest:
                return await self._version(record, package_versions.version)
        return None

    async def _messages(self, on: Version) -> tuple[list[RecordEvent], int]:
        """With how many are done with. A question whose answer is under way has to wait."""
        found, done, time = [], 0, self._sealed[on.record_id][0].time
        seen = self._seen[on.record_id]
        for message in await conversations.of_record(self._connection, on.record_id):
            time, answer = max(_seconds(message.time), time + TICK), None
            id_ = record_events.source_id(on.user_id, on.record_id, message.id)
            if message.answer_record_id and self._job.resume_at(seen, id_) is not None:
                asked = await records.get(self._connection, message.answer_record_id)
                if asked.status == "running":
                    continue
                closed = await rights.answer_is_withheld(self._connection, self._job.user, asked.id)
                if asked.package_version and not closed:
                    package = await packages.get(self._connection, asked.id, asked.package_version)
                    answer = package.content
            done += 1
            if message.kind != "feedback":  # a review does not read its own words
                said = (message.id, message.kind, message.person, message.text)
                found.append(record_events.said(on, *said, time, answer))
        return found, done

    async def _changes(self, record: RecordVersion) -> list[RecordEvent]:
        connection, on = self._connection, await self._version(record)
        changed, found = await outdated.among(connection, on.content.inputs.sources) & on.cited, []
        for card in (card for card in on.content.inputs.sources if card.id in changed):
            id_ = record_events.source_id(on.user_id, record.id, card.id)
            was = self._seen[record.id].get(id_)
            now_id = await subjects.current_source_id(connection, card.document_id)
            text = None
            if now_id and await subjects.can_read(connection, self._job.user, card.document_id):
                text = await subjects.text_of(connection, now_id)
            # Replacing a source touches the records that cite it, and leaves no time of its own.
            time = was.time if was else record.updated_at
            found.append(
                await asyncio.to_thread(
                    record_events.source_changed,
                    on,
                    card,
                    time,
                    withdrawn=not now_id,
                    text_now=text,
                )
            )
        return found

    async def _situation(
        self,
        record: RecordVersion,
        decisions: Sequence[Decided],
        said: Sequence[RecordEvent],
        changes: Sequence[RecordEvent],
    ) -> Situation:
        newest = self._family[-1]
        head = await self._version(newest)
        if record != newest:
            said, _ = await self._messages(head)
        last = next((each for each in reversed(decisions) if not each.subject), None)
        signed = last.source.holders.record_id if last and last.decision.action == "accept" else ""
        stale: list[RecordEvent] = []
        for each in (each for each in self._family if each.id in (signed, newest.id)):
            stale += changes if each == record else await self._changes(each)
        ruling = rule(
            Package(head.number, None, head.digest, head.content),
            [each.decision for each in decisions if each.source.holders.record_id == newest.id],
            [each.source.origin for each in stale if each.source.holders.record_id == newest.id],
        )
        wishes = [each for each in said if each.is_wish]
        return Situation(head, ruling.open_items, decisions, wishes, stale, self._wordings)

    async def _version(self, record: RecordVersion, number: int | None = None) -> Version:
        number = number or record.package_version
        if (record.id, number) not in self._versions:
            await self._seen_of(record)
            time = next(s.time for s in await self._sealed_of(record) if s.version == number)
            package = await packages.get(self._connection, record.id, number)
            decisions = await packages.decided_up_to(self._connection, package)
            self._versions[record.id, number] = Version(
                *(self._job.user.id, self._story, record.id, record.version_no),
                *(number, package.digest, time, as_decided(package, decisions)),
                settlements(package, decisions),
            )
        return self._versions[record.id, number]

    async def _sealed_of(self, record: RecordVersion) -> list[PackageVersion]:
        if record.id not in self._sealed:
            self._sealed[record.id] = await subjects.package_versions(self._connection, record)
        return self._sealed[record.id]

    async def _seen_of(self, record: RecordVersion) -> dict[str, ReadPosition]:
        if record.id not in self._seen:
            self._seen[record.id] = await subjects.seen(self._connection, self._job.user, record.id)
        return self._seen[record.id]


def _seconds(iso: str) -> float:
    return datetime.fromisoformat(iso).timestamp()
