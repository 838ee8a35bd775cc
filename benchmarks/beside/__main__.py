"""factdesk beside GPT Researcher, on the same local documents and the same loopback model.

    python -m venv /tmp/theirs && /tmp/theirs/bin/pip install gpt-researcher
    python -m benchmarks.beside /tmp/theirs

The model only copies, so this compares what each program costs, and says nothing of how well
either writes. GPT Researcher runs with telemetry off, under the tests' network guard.
"""

import argparse
import asyncio
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks.beside.services import Services, serving_both
from benchmarks.speed.overhead import hotpot
from benchmarks.speed.serving import MEGABYTE, indexed, memory, serving
from tests.stack.served import environment


async def ask_all(services: Services, asked: list[dict], research) -> None:
    services.used.clear()
    took, shown = [], 0
    for row in asked:
        services.prompts.clear()
        started = time.monotonic()
        await research(row["question"])
        took.append(time.monotonic() - started)
        seen = " ".join(services.prompts).casefold()
        shown += all(any(form.casefold() in seen for form in forms) for forms in row["answers"])
    print(f"  first report {took[0]:.1f} s; later ones, median {median(took[1:]):.1f} s")
    print("  a report:", *(f"{n / len(asked):,.1f} {name};" for name, n in services.used.items()))
    print(f"  the answer was in a prompt for {shown} of {len(asked)} questions")


async def ours(services: Services, files: dict[str, bytes], asked: list[dict]) -> None:
    started = time.monotonic()
    async with serving(llm_url=services.url, llm_model="stand-in") as (server, driver):
        ready = time.monotonic()
        library_id, _ = await driver.library(files)
        await indexed(driver, library_id)
        indexing = time.monotonic() - ready
        print(f"factdesk: ready in {ready - started:.1f} s, indexed in {indexing:.1f} s")

        records = []

        async def research(question):
            record_id, run_id = await driver.begin(library_id, question)
            await driver.finish(record_id, run_id)
            records.append(record_id)

        await ask_all(services, asked, research)
        print(f"  memory {memory(server).total():,.0f} MB, its local models included")
        stated = [len(server.admin.stated(record_id)) for record_id in records]
        print("  cited sentences in each report:", *stated)


async def theirs(services: Services, files: dict[str, bytes], asked: list[dict], venv: Path):
    [tokenizers] = venv.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "docs").mkdir()
        for file, content in files.items():
            (folder / "docs" / file).write_bytes(content)
        env = environment(folder) | {
            "DOC_PATH": str(folder / "docs"),
            "OPENAI_BASE_URL": services.url,
            "OPENAI_API_KEY": "none",
            "EMBEDDING": "custom:stand-in",
            "RETRIEVER": "custom",  # it searches the web to plan, even for local documents
            "RETRIEVER_ENDPOINT": services.url,
            "TIKTOKEN_CACHE_DIR": str(tokenizers),  # or it would download them
            **dict.fromkeys(("DO_NOT_TRACK", "SCARF_NO_ANALYTICS"), "true"),
            **dict.fromkeys(("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"), "false"),
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        await services.models.embed("embed", ["loads the model"])
        script, started = Path(__file__).with_name("gpt_researcher_runs.py"), time.monotonic()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with (
            (folder / "log").open("w") as log,
            psutil.Popen(
                [venv / "bin" / "python", "-P", script], env=env, cwd=folder, stderr=log, **pipes
            ) as process,
        ):

            def hear():
                line = process.stdout.readline().strip()
                assert line not in ("", "0"), (folder / "log").read_text()[-3000:]

            async def research(question):
                print(question, file=process.stdin, flush=True)
                hear()

            hear()
            print(f"GPT Researcher: ready in {time.monotonic() - started:.1f} s")
            await ask_all(services, asked, research)
            size = process.memory_full_info().pss / MEGABYTE
            host = psutil.Process().memory_full_info().pss / MEGABYTE
            print(f"  memory {size:,.0f} MB, and {host:,.0f} MB for the server of its embeddings")
        refused = [n for n in (folder / "guard.log").read_text().splitlines() if "refused" in n]
        print(f"  contacts that the guard refused: {refused or 'none'}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("venv", type=Path, help="where GPT Researcher is installed")
    parser.add_argument("--documents", type=int, default=300)
    parser.add_argument("--questions", type=int, default=9, help="two or more")
    options = parser.parse_args()
    venv, (files, asked) = options.venv.absolute(), hotpot(options.documents, options.questions)
    with serving_both() as services:
        await theirs(services, files, asked, venv)
        await ours(services, files, asked)


if __name__ == "__main__":
    asyncio.run(main())
