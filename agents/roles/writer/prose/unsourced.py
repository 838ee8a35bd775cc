"""With a model and no source of any kind: a plain answer that is headed as unsourced.

Its text is in blocks of their own kind and in no sentence, so nothing can take it for a claim.
"""

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt
from factdesk.agents.llm.failures import BadReply
from factdesk.agents.llm.replies import plain, without_links
from factdesk.agents.ports import Job
from factdesk.agents.roles.writer.prose.material import length
from factdesk.agents.roles.writer.prose.streaming import Preview, whole_lines
from factdesk.agents.roles.writer.write import frame
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.draft import Group, Layout, Section
from factdesk.contracts.language import count_words
from factdesk.contracts.phrases import phrase
from factdesk.contracts.work import WriteRequest


async def answer_unsourced(request: WriteRequest, chat: Chat, job: Job) -> Section:
    task, language, id_ = request.task, request.task.report_language, request.section.id
    instructions = prompts.fill(
        "unsourced",
        language=prompts.LANGUAGE_NAMES[language],
        length=length(task.word_budget, language),
    )
    shown = prompts.material(question=task.question, wishes=prompts.wishes(task))
    prompt = Prompt(instructions, shown)
    paragraphs = await chat.ask(
        lambda _: prompt,
        lambda reply, _: _paragraphs(reply, task.word_budget),
        listen=lambda: Preview(job, lambda reply: whole_lines(reply, id_)),
    )
    notice = frame(request, Group(), "unsourced")
    blocks = (Layout("paragraph", (notice.id,)), *(Layout("unsourced", text=p) for p in paragraphs))
    return Section(id_, phrase("writer.unsourced", language), (notice,), blocks, model=chat.model)


def _paragraphs(reply: str, words: float) -> list[str]:
    """Whole sentences, up to the word limit."""
    kept = []
    for line in (without_links(plain(line)) for line in reply.splitlines()):
        fits = 0
        for start, end in sentence_spans(line):
            words -= count_words(line[start:end])
            fits = end if words >= 0 else fits
        kept += [line[:fits]] if fits else []
    if not kept:
        raise BadReply("not even its first sentence fits the length")
    return kept
