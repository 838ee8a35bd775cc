"""Seeded walks through everything that people and roles can do to a record, in any order."""

import random
from collections import Counter
from contextlib import suppress
from datetime import date
from typing import get_args

import pytest

from factdesk.contracts.decisions import PACKAGE_ACTIONS, Action
from factdesk.contracts.editing import Edit
from factdesk.contracts.errors import BadInput, WrongState
from factdesk.contracts.package import package_digest
from factdesk.gateway.services.decisions import Resolve
from factdesk.store import packages
from tests.agents.runtime.scripted import FILES, finished
from tests.gateway.services.editing.actions import DISPUTED

STEPS = 40
TEXTS = (*DISPUTED.values(), "The bridge is made of steel.", "Nobody knows.")


class Walk:
    def __init__(self, desk, record, seed):
        self.desk, self.record, self.dice = desk, record, random.Random(seed)
        self.versions, self.signed, self.states = {}, set(), Counter()

    async def step(self):
        acts = {self.decide: 4, self.sign: 4, self.edit: 2, self.change_source: 1, self.rerun: 1}
        acts |= {self.refresh: 1, self.run: 0.5, self.cancel: 0.5}
        [act] = self.dice.choices(list(acts), list(acts.values()))
        with suppress(BadInput, WrongState):
            await act(await self.desk.report(self.record))
        await self.check()
        if self.dice.random() < 0.7:
            await self.desk.drain()
        else:  # people go on while the roles are half way
            for _ in range(self.dice.randrange(4)):
                for message in await self.desk.due():
                    await self.desk.deliver(message)
        await self.check()

    async def decide(self, report, action=None):
        dice, action = self.dice, action or self.dice.choice(get_args(Action))
        on_item = action not in PACKAGE_ACTIONS and report.open_items
        decisions = (await self.desk.desk.reports.dossier(self.desk.user, self.record.id)).decisions
        resolve = Resolve(
            action,
            dice.choice([report.digest] * 5 + list(self.versions.values())[-3:]),
            "Because.",
            dice.choice(report.open_items).key if on_item else "",
            side=dice.randint(1, 2),
            text=dice.choice(TEXTS),
            refresh_on=date(2999, 1, 1),
            after=decisions[-1].id if decisions else "",
        )
        await self.desk.desk.decisions.decide(self.desk.user, self.record.id, resolve)
        if action == "accept":
            self.signed.add(resolve.package_digest)
        else:
            self.signed.discard(resolve.package_digest)

    async def sign(self, report):
        await self.decide(report, "override" if report.open_items else "accept")

    async def edit(self, report):
        ids = [sentence.id for sentence in report.sentences()] or ["none"]
        op = self.dice.choice(["edit_sentence", "delete_sentence", "move_sentence", "set_title"])
        edit = Edit(op, self.dice.choice(ids), self.dice.choice(TEXTS), report.sections[0].id)
        await self.desk.desk.authoring.edit(self.desk.user, self.record.id, report.digest, [edit])

    async def change_source(self, report):
        files = {self.dice.choice(list(DISPUTED)): self.dice.choice(TEXTS)}
        await self.desk.upload(self.record.task.library_ids[0], files)

    async def rerun(self, report):
        section = self.dice.choice(report.sections)
        await self.desk.desk.reruns.section(self.desk.user, self.record.id, section.id)

    async def refresh(self, report):
        await self.desk.desk.reruns.refresh(self.desk.user, self.record.id)

    async def run(self, report):
        await self.desk.desk.runs.start(self.desk.user, self.record.id)

    async def cancel(self, report):
        await self.desk.desk.runs.cancel(self.desk.user, self.record.id)

    async def check(self):
        record, report = await self.desk.record(self.record.id), await self.desk.report(self.record)
        assert record.last_error is None
        assert record.review_state == report.review_state
        self.states[record.review_state] += 1
        if record.review_state == "ready_for_integration":
            assert report.digest in self.signed and report.accepted.person == self.desk.user.name
        async with self.desk.db.read() as connection:
            head = await packages.newest(connection, record.id)
            for version in range(len(self.versions) + 1, head.version + 1):
                package = await packages.get(connection, record.id, version)
                assert package.parent == self.versions.get(version - 1)
                self.versions[version] = package.digest

    async def check_that_no_version_was_lost(self):
        for version, digest in self.versions.items():
            dossier = await self.desk.desk.reports.dossier(self.desk.user, self.record.id, version)
            parent = self.versions.get(version - 1)
            assert package_digest(version, parent, dossier.stored_content) == digest


@pytest.mark.parametrize("seed", range(4))
async def test_only_a_signature_on_the_present_digest_opens_the_gate(desk, seed):
    walk = Walk(desk, await finished(desk, DISPUTED if seed % 2 else FILES), seed)
    for _ in range(STEPS):
        await walk.step()
    await walk.check_that_no_version_was_lost()
    assert len(walk.versions) > 3 and len(walk.states) > 2, "the walk went nowhere"
