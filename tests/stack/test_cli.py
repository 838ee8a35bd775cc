import json
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import docx
import psutil
import pytest

from tests.shared_data import DATA, needs_data
from tests.stack.served import EXAMPLES, FACTDESK, PATIENCE, QUESTION, Served, alive, wait_for

pytestmark = pytest.mark.stack


def research(server, docs=EXAMPLES):
    command = [FACTDESK, "research", QUESTION, "--docs", str(docs)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    in_background = ["sh", "-c", 'trap "" INT; exec "$@"', "sh"]
    return psutil.Popen([*in_background, *command], env=server.env, cwd=server.folder, **pipes)


def read_until(process, words):
    assert any(words in line for line in process.stderr), f"it never said {words!r}"


def records(server):
    return [json.loads(line) for line in server.cli("list", "--json").stdout.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["research", "Why?", "--docs", "no/such"], "no such file or folder: no/such"),
        (["research", " ", "--docs", EXAMPLES], "the question is empty"),
        (["research", "Why?"], "there is no source"),
        (["research", "Why?", "--docs", "empty"], "there is no source"),
        (["research", "Why?", "--docs", EXAMPLES, "--out", "a.pdf"], "must end in"),
        (["research", "Why?", "--docs", EXAMPLES, "--out", "no/a.md"], "there is no folder no"),
        (["research", "Why?", "--mode", "fast"], "'fast'"),
        (["research", "Why?", "--docs", EXAMPLES, "--template", "poem"], "no template"),
        (["research", "Why?", "--web"], "FACTDESK_SEARXNG_URL"),
        (["research", "T", "--docs", EXAMPLES, *(f"--column=Q{n}?" for n in range(21))], "20 col"),
        (["reserch"], "reserch"),
    ],
)
def test_a_mistake_gets_one_line_and_starts_nothing(tmp_path, arguments, cause):
    (tmp_path / "empty").mkdir()
    server = Served(tmp_path)
    done = server.cli(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert not (server.home / "logs").exists()


def test_research_joins_a_running_server_and_its_record_can_be_signed(served):
    docs = shutil.copytree(EXAMPLES, served.folder / "docs")
    (docs / "torn.pdf").write_bytes(b"%PDF-1.4 torn")
    owner = served.address()["pid"]
    done = served.cli("research", QUESTION, "--docs", docs, "--out", "r.json", "--out", "r.docx")
    assert done.returncode == 0, done.stderr
    assert served.address()["pid"] == owner
    report = json.loads((served.folder / "r.json").read_text())
    assert any("torn.pdf" in line for line in report["limitations"])
    record_id = report["record_id"]
    assert record_id in served.cli("list").stdout
    assert served.cli("accept", record_id, "--digest", "nonsense").returncode == 1
    assert "ready_for_integration" in served.cli("accept", record_id).stdout
    assert served.cli("export", record_id, "--out", "r.json").returncode == 0
    assert json.loads((served.folder / "r.json").read_text())["accepted"]["person"]
    assert "already served" in served.cli("serve", "--port", "0").stderr
    assert (served.home / "server.json").stat().st_mode & 0o077 == 0


def test_a_laptops_server_prints_a_sign_in_link_even_into_a_file(served):
    assert f"{served.address()['url']}/sign-in#" in (served.folder / "serve.log").read_text()


def test_a_chinese_question_finds_an_english_file_on_its_first_run(served):
    question = "电动渡轮Kittiwake是什么时候投入运营的？"
    done = served.cli("research", question, "--docs", EXAMPLES / "gazette-electric-ferry.html")
    assert "6 May 2024" in done.stdout, done.stderr


@needs_data
def test_the_chinese_question_on_the_policy_folder(served):
    question = "行政复议的申请期限是多久？哪些情况必须先复议再起诉？"
    docs = DATA / "documents" / "policy"
    assert served.cli("research", question, "--docs", docs, "--out", "zh.docx").returncode == 0
    text = "".join(p.text for p in docx.Document(served.folder / "zh.docx").paragraphs)
    for expected in (
        "第二十条",
        "六十日内提出",
        "第二十三条",
        "对当场作出的行政处罚决定不服",
        "行政复议法_2017.md",
    ):
        assert expected in text


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_run_even_of_a_background_job(served, how):
    with served.models_held():
        process = research(served, EXAMPLES / "ferry-annual-report-2024.md")
        read_until(process, "Using the running server")  # said once its run has begun
        process.send_signal(how)
        _, said = process.communicate(timeout=PATIENCE)
    assert (process.returncode, "Traceback" in said) == (130, False)
    assert records(served)[0]["status"] == "cancelled"


def test_a_stack_started_by_one_command_outlasts_it_for_another_and_then_ends(tmp_path):
    server = Served(tmp_path)
    first = research(server)
    read_until(first, "Reading")
    second = research(server)
    read_until(second, "Reading")
    read_until(first, "Searching")
    family = first.children(recursive=True)
    names = [process.name() for process in family]
    assert {"raylet", "nats-server"} <= set(names)
    assert len([name for name in names if name.startswith("ray::")]) == 1
    first.kill()
    report, said = second.communicate(timeout=PATIENCE)
    assert second.returncode == 0, said
    assert "Kittiwake" in report
    wait_for(lambda: not alive(family), "the stack to end")
    alone = shutil.copy(next(tmp_path.rglob("factdesk.db")), tmp_path / "without its log.db")
    with closing(sqlite3.connect(alone)) as raw:
        assert raw.execute("select count(*) from records").fetchone() == (2,)
    assert "refused" not in (tmp_path / "guard.log").read_text()
    first.communicate()
