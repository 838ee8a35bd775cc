import asyncio
import contextlib
import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from factdesk.agents.readers import isolated
from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.contracts.errors import TryLater, Unreadable

FAULTY = (sys.executable, "-P", str(Path(__file__).with_name("faulty_worker.py")))


def reader_with(**limits):
    return contextlib.aclosing(IsolatedReader(command=FAULTY, **limits))


async def eventually(condition):
    async with asyncio.timeout(60):
        while not (result := condition()):
            await asyncio.sleep(0.02)
    return result


async def hung_processes(note):
    return [
        int(pid) for pid in await eventually(lambda: note.exists() and note.read_text().split())
    ]


def ended(pids):
    def is_gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return lambda: all(map(is_gone, pids))


async def test_each_of_many_calls_gets_its_own_document():
    async with reader_with(workers=2) as reader:
        documents = await asyncio.gather(
            *(reader.read("a.txt", b"Berth %d." % n) for n in range(100))
        )
    assert [document.text for document in documents] == [f"Berth {n}." for n in range(100)]


async def test_a_worker_outlasts_a_refusal_and_is_replaced_when_it_dies():
    async with reader_with() as reader:
        first = (await reader.read("pid.txt", b"")).text
        with pytest.raises(Unreadable) as refusal:
            await reader.read("a.exe", b"MZ")
        assert refusal.value.code == "unsupported_type"
        assert (await reader.read("pid.txt", b"")).text == first
        psutil.Process(int(first)).kill()
        assert (await reader.read("pid.txt", b"")).text != first


@pytest.mark.parametrize(
    ("name", "limits", "code"),
    [
        ("hang.pdf", {"seconds": 3}, "time_limit"),
        ("crash.pdf", {}, "reader_crashed"),
        ("grow.pdf", {"memory_bytes": 150_000_000}, "memory_limit"),
    ],
)
async def test_a_bad_file_fails_alone(name, limits, code):
    async with reader_with(workers=1, **limits) as reader:
        bad, good = await asyncio.gather(
            reader.read(name, b""), reader.read("a.txt", b"Fine."), return_exceptions=True
        )
    assert (bad.code, good.text) == (code, "Fine.")


async def test_slow_files_do_not_hold_up_a_quick_one_and_cancelling_ends_them(tmp_path):
    note = tmp_path / "pids"
    async with reader_with(workers=2) as reader:
        slow = [asyncio.create_task(reader.read("hang.pdf", bytes(note))) for _ in range(3)]
        pids = await hung_processes(note)
        assert (await reader.read("a.txt", b"Fine.")).text == "Fine."
        assert not any(task.done() for task in slow)
        for task in slow:
            task.cancel()
        await asyncio.wait(slow)
        await eventually(ended(pids))
        assert (await reader.read("a.html", b"<p>Next.")).text == "Next."


async def test_closing_ends_a_read_under_way(tmp_path):
    async with reader_with() as reader:
        slow = asyncio.create_task(reader.read("hang.pdf", bytes(tmp_path / "pids")))
        pids = await hung_processes(tmp_path / "pids")
    with pytest.raises(TryLater):
        await slow
    await eventually(ended(pids))


async def test_a_hung_worker_and_its_helper_die_with_a_killed_parent(tmp_path):
    script = (
        "import asyncio; from factdesk.agents.readers.isolated import IsolatedReader;"
        f"reader = IsolatedReader(command={FAULTY!r});"
        f"asyncio.run(reader.read('hang.pdf', {bytes(tmp_path / 'pids')!r}))"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        try:
            pids = await hung_processes(tmp_path / "pids")
        finally:
            parent.kill()
    await eventually(ended(pids))


def test_the_read_command(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-P", "-m", "factdesk.gateway.cli", "read", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    (tmp_path / "港口.md").write_text("# 港口\n\n货物**增长**。", encoding="utf-8")
    (tmp_path / "a.pdf").write_text("%PDF-")
    assert run("港口.md").stdout == "港口\n货物增长。\n"
    assert json.loads(run("港口.md", "--json").stdout)["about"]["title"] == "港口"
    refused = run("a.pdf")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert refused.stderr == "factdesk: a.pdf: the PDF is damaged or incomplete\n"


async def test_a_worker_with_nothing_to_read_ends_and_another_reads_the_next_file(monkeypatch):
    monkeypatch.setattr(isolated, "_IDLE_SECONDS", 0.05)
    async with contextlib.aclosing(IsolatedReader()) as reader:
        await reader.read("a.txt", b"One.")
        [worker] = reader._running
        await eventually(lambda: ended([worker.pid]))
        assert (await reader.read("b.txt", b"Two.")).text.strip() == "Two."
