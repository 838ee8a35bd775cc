"""Runs in GPT Researcher's own environment. Takes a question a line, and says when each is done."""

import asyncio
import contextlib
import sys

from gpt_researcher import GPTResearcher


async def research(question):
    researcher = GPTResearcher(question, report_source="local", verbose=False)
    await researcher.conduct_research()
    return await researcher.write_report()


print("ready", flush=True)
with asyncio.Runner() as runner:
    for line in sys.stdin:
        with contextlib.redirect_stdout(sys.stderr):
            report = runner.run(research(line.strip()))
        print(len(report.split()), flush=True)
