"""Cold start, time per run and per role, and memory, on the real stack.

    python -m benchmarks.stack [--documents 1000] [--runs 12] [--chinese]

The library is the public MuSiQue and HotpotQA paragraphs; `--chinese` adds runs on the policy
folder, which loads the other language's models too.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.speed.serving import memory
from tests.shared_data import DATA
from tests.stack.served import FACTDESK, Served


def rows(name, file):
    lines = (DATA / "questions" / name / file).read_text(encoding="utf-8").strip().split("\n")
    return [json.loads(line) for line in lines]


def timed(work):
    started = time.monotonic()
    result = work()
    return time.monotonic() - started, result


def load(client, files):
    names = list(files)
    library = client.library({names[0]: files[names[0]]})

    def upload():
        for at in range(1, len(names), 100):
            client.upload(library, {name: files[name] for name in names[at : at + 100]})

    seconds, _ = timed(upload)
    print(f"{len(names):,} documents searchable by keyword: {seconds:.1f} s")
    return library


def indexed(client, library):
    return not client.call("GET", f"/libraries/{library}")["pending"]


def measure(server, library, questions):
    client, took, by_role = server.admin, [], defaultdict(list)
    seconds = 0
    while not indexed(client, library):
        seconds += timed(lambda: time.sleep(1))[0]
    print(f"vectors, in the background: a further {seconds:.0f} s")
    for question in questions:
        started = time.monotonic()
        run = client.begin(library, question)
        client.finish(*run)
        took.append(time.monotonic() - started)
        spent = defaultdict(float)
        for item in server.work(run[1]):  # parallel items wait for the same models
            join = float.__add__ if item["role"] == "supervisor" else max
            spent[item["role"]] = join(spent[item["role"]], float(item["seconds"] or 0))
        for role, role_seconds in spent.items():
            by_role[role].append(role_seconds)
    first, *rest = took
    print(f"first run, loading its models: {first:.1f} s")
    print(f"later runs ({len(rest)}): median {median(rest):.1f} s, slowest {max(rest):.1f} s")
    print("median seconds a role:", *(f"{r} {median(s[1:]):.2f};" for r, s in by_role.items()))
    print(f"memory of the whole stack: {memory(server).total():,.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=12)
    parser.add_argument("--chinese", action="store_true")
    options = parser.parse_args()

    helps = [
        timed(lambda: subprocess.run([FACTDESK, "--help"], capture_output=True)) for _ in "12345"
    ]
    print(f"--help: {median(seconds for seconds, _ in helps):.2f} s")
    corpus = (rows("hotpotqa", "corpus.jsonl") + rows("musique", "corpus.jsonl"))[
        : options.documents
    ]
    files = {f"{d['id']}.md": f"# {d['title']}\n\n{d['text']}\n".encode() for d in corpus}
    with tempfile.TemporaryDirectory() as folder:
        server = Served(Path(folder), FACTDESK_LEASE_SECONDS="15")
        try:
            print(f"cold start to ready: {timed(server.start)[0]:.1f} s")
            print(f"memory when ready: {memory(server).total():,.0f} MB")
            questions = [row["question"] for row in rows("hotpotqa", "questions.jsonl")]
            measure(server, load(server.admin, files), questions[: options.runs])
            if options.chinese:
                policy = {p.name: p.read_bytes() for p in (DATA / "documents" / "policy").iterdir()}
                questions = [row["question"] for row in rows("policy_zh", "questions.jsonl")]
                measure(server, load(server.admin, policy), questions[: options.runs])
        finally:
            server.stop()


if __name__ == "__main__":
    main()
