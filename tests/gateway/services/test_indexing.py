import pytest

from factdesk.agents.models.client import Models
from factdesk.agents.reading import embed_next, embedding
from factdesk.contracts.task import Task
from factdesk.gateway.services import indexing
from factdesk.gateway.services.libraries import Libraries
from factdesk.store.search.backlog import Progress
from tests.agents.reading.library import Library
from tests.agents.reading.test_index import LetterEngine

FILES = {
    "说明.txt": "申请费为二十元 abc。",
    "Alder.md": "# Alder\n\nAbcd fee.",
    "Birch.md": "# Birch\n\nBcde fee.",
}


@pytest.mark.parametrize(
    ("question", "embedded"),
    [("费用是多少？", ["Abcd fee", "Bcde fee"]), ("Birch的费用是多少？", ["Bcde fee"])],
)
async def test_a_question_waits_only_for_its_documents_in_another_language(
    tmp_path, monkeypatch, question, embedded
):
    monkeypatch.setattr(embedding, "BATCH_PASSAGES", 1)
    monkeypatch.setattr(indexing, "POLL_SECONDS", 0)
    async with Library.open(tmp_path / "index.db") as library:
        await library.add(FILES)
        engine, task = LetterEngine(), Task(question, library_ids=(library.id,))
        async for _ in indexing.across_languages(library.db, task):
            assert await embed_next(library.db, Models(engine))
        shown = await Libraries(library.db).get(library.user, library.id)
    assert engine.texts == embedded
    assert shown.pending == 3 - len(embedded)
    assert 0 < shown.indexed < 1
    assert shown.seconds_left is not None


@pytest.mark.parametrize(
    ("progress", "language", "line"),
    [
        (Progress(1, 0, None), "en", "1 document still being indexed (0% done)"),
        (Progress(2, 0.999, 0), "en", "2 documents still being indexed (99% done), about 5 s left"),
        (Progress(3, 0.4, 200), "zh", "3 份正在后台索引（已完成 40%），约剩 3 分钟"),
        (Progress(3, 0.4, 11_000), "zh", "3 份正在后台索引（已完成 40%），约剩 3 小时"),
    ],
)
def test_progress_in_words(progress, language, line):
    assert indexing.progress_line(progress, language) == line
