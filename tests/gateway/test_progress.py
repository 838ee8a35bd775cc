"""The lines that a command prints while a run goes on."""

import msgspec

from factdesk.contracts.progress import plan_event
from factdesk.contracts.task import Plan, SubQuestion
from factdesk.gateway.cli.progress import Progress
from factdesk.store.events import StoredEvent


def lines_for(capsys, texts, *searched):
    plan = Plan(tuple(SubQuestion(text, text) for text in texts))
    with Progress() as progress:
        for number, done in enumerate(searched, 1):
            data = msgspec.json.encode(plan_event(plan, done)).decode()
            progress.tell(StoredEvent(number, "plan", data))
    return [" ".join(line.split()) for line in capsys.readouterr().err.splitlines()]


def test_parts_that_end_together_are_counted_one_by_one(capsys):
    told = lines_for(capsys, "abc", "", "b", "abc", "abc")
    assert told == ["1 of 3 b", "2 of 3 a", "3 of 3 c"]


def test_a_sole_part_is_not_counted(capsys):
    assert lines_for(capsys, "a", "", "a") == []
