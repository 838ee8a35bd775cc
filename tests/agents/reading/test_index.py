import numpy as np
import pytest

from factdesk.agents.models.calibration import Scale
from factdesk.agents.models.client import Models, cosine_scales
from factdesk.agents.readers.formats import read_document
from factdesk.agents.reading import embed_next, embedding, passages_of
from factdesk.agents.reading.keywords import Keywords
from factdesk.agents.reading.library import Library as Opened
from factdesk.agents.reading.likeness import likeness_to
from factdesk.agents.roles.searcher.search import search
from factdesk.agents.text.terms import search_terms
from factdesk.contracts.task import SubQuestion, Task
from factdesk.contracts.work import SearchRequest
from factdesk.gateway.services.libraries import Libraries
from factdesk.store.search import backlog, index
from tests.agents.reading.library import Library
from tests.postgres import on_both


class LetterEngine:
    """Embeds a text as how often it has each letter."""

    def __init__(self, name="letters"):
        self.name, self.texts, self.reranked = name, [], []
        cosine_scales[name] = Scale()  # so that it is not calibrated

    def name_of(self, use):
        return self.name

    async def infer(self, use, pairs):
        if not use.startswith("embed"):
            self.reranked += [passage for _, passage in pairs]
            return np.full((len(pairs), 1), 8, "f")
        self.texts += [text for text, _ in pairs]
        rows = np.array([[t.lower().count(c) for c in "abcdefghijklmnop"] for t, _ in pairs], "f")
        return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1)


@pytest.fixture
async def library(tmp_path):
    async with Library.open(tmp_path / "index.db") as opened:
        yield opened


async def found(library, text):
    async with library.index.open([library.id]) as collection:
        rows = await Keywords(collection).rows_with(search_terms(text))
        excerpts = await collection.excerpts(rows)
        return [excerpt.statements[0].text for excerpt in excerpts.values()]


async def progress(library):
    async with library.db.read() as connection:
        return await backlog.progress(connection, library.id)


async def pending(library):
    return (await progress(library)).pending


async def embed_all(library, engine):
    for _ in range(100):
        if not await embed_next(library.db, Models(engine)):
            return
    pytest.fail("indexing never ends")


async def cosines(library, text, engine):
    """Of each passage; None where it has no vector that can be used."""
    async with library.index.open([library.id]) as collection:
        likeness = await likeness_to(text, collection, Models(engine))
    pairs = zip(likeness.best.tolist(), likeness.embedded, strict=True)
    return [round(cosine, 1) if has_vector else None for cosine, has_vector in pairs]


async def searched(library, question, engine):
    request = SearchRequest(Task(question, library_ids=(library.id,)), SubQuestion("q1", question))
    return await search(request, library.index, library.loader, Models(engine))


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr(embedding, "BATCH_PASSAGES", 1)


@pytest.fixture
def too_large_to_embed_at_once(monkeypatch):
    monkeypatch.setattr("factdesk.agents.reading.likeness.FEW_PASSAGES", 0)


async def test_scripts_numerals_and_accents_match_each_other(library):
    await library.add({"a.txt": "應當在六十日內答覆。", "b.txt": "The Tekezé rises by 3.5 m."})
    assert await found(library, "应当") == await found(library, "60") == ["應當在六十日內答覆。"]
    assert await found(library, "tekeze 3.5") == ["The Tekezé rises by 3.5 m."]
    assert await found(library, "35") == []


async def test_search_syntax_is_only_text(library):
    await library.add({"a.txt": "Cats are not near dogs."})
    assert await found(library, '"cats" NOT NEAR(dogs*)') == ["Cats are not near dogs."]
    assert await found(library, "cat'; DROP TABLE search_terms; --") == []


async def test_a_new_version_replaces_the_old_in_an_index_that_is_already_open(library):
    await library.add({"a.txt": "The fee is ten pounds."})
    assert await found(library, "fee") == ["The fee is ten pounds."]
    await library.add({"a.txt": "The fee is twelve pounds."})
    assert await found(library, "fee") == ["The fee is twelve pounds."]


async def test_another_library_changes_neither_results_nor_scores(library):
    async def scores():
        async with library.index.open([library.id]) as collection:
            keywords = Keywords(collection)
            rarity = keywords.rarity(len(await keywords.rows_with(["fee"])))
            return (await keywords.scores({"fee": rarity})).tolist()

    await library.add({"a.txt": "The fee is ten pounds.", "b.txt": "Offices close at noon."})
    before = await scores()
    other = await Library.named(library.db, "other")
    await other.add({f"{n}.txt": f"Fee number {n} is a secret fee." for n in range(20)})
    assert await scores() == before
    assert await found(library, "secret") == []


@on_both
async def test_a_passage_is_embedded_at_once_and_a_statement_when_it_is_needed(library):
    await library.add({"a.txt": "Abcd abcd. Efgh efgh.", "b.txt": "Ijkl mnop."})
    assert await pending(library) == 2
    engine = LetterEngine()
    await embed_all(library, engine)
    assert (await pending(library), engine.texts) == (0, ["Abcd Efgh", "Ijkl mnop"])
    async with library.index.open([library.id]) as collection:
        likeness = await likeness_to("efgh", collection, Models(engine))
        assert [likeness.of(0, 0), likeness.of(0, 1)] == pytest.approx([0.71, 0.71], abs=0.01)
        await likeness.embed((await Opened(collection).spots([0]))[0])
    assert [likeness.of(0, 0), likeness.of(0, 1), likeness.of(1, 0)] == pytest.approx([0, 1, 0])


@pytest.mark.parametrize(
    ("name", "text", "content"),
    [
        ("a.txt", "The fee is 10 pounds. The fee rose in 2024.", "fee pounds rose"),
        ("a.txt", "公司的收入和公司的利润都增长了。", "公司收入利润增长"),
        ("a.md", "Table 1: Berths\n\n|Item|2024|\n|-|-|\n|Net sales|12|\n", "Item Net sales"),
        ("a.txt", "1,204 (17)", "1,204 (17)"),
    ],
)
def test_a_passage_is_embedded_by_its_words_of_content(name, text, content):
    assert embedding.content_of(excerpts(name, text)[-1]) == content


@on_both
async def test_an_open_index_follows_the_vectors_as_they_come_and_go(library, one_at_a_time):
    engine = LetterEngine()
    await library.add({"a.txt": "Abcd.", "b.txt": "Efgh.", "c.txt": "Abcd efgh."})
    await embed_next(library.db, Models(engine))
    assert await cosines(library, "abcd", engine) == [1, None, None]
    await embed_all(library, engine)
    assert await cosines(library, "abcd", engine) == [1, 0, 0.7]
    await library.add({"a.txt": "Mnop."})
    assert await cosines(library, "abcd", engine) == [0, 0.7, None]
    await embed_all(library, engine)
    assert await cosines(library, "mnop", engine) == [0, 0, 1]


@on_both
async def test_indexing_ends_when_what_waited_is_withdrawn(library):
    [outcome] = await library.add({"a.txt": "Abcd."})
    await Libraries(library.db).withdraw(library.user, library.id, outcome.document_id)
    assert await progress(library) == backlog.Progress()
    await embed_all(library, engine := LetterEngine())
    assert engine.texts == []


@on_both
async def test_vectors_of_each_statement_from_an_earlier_release_are_used_as_they_are(library):
    await library.add({"a.txt": "Abcd abcd. Efgh efgh.", "b.txt": "Ijkl mnop."})
    models = Models(LetterEngine())
    async with library.db.write() as connection:
        [own] = await backlog.backlogs(connection, None)
        waiting = await backlog.next_passages(connection, own.key, "letters", 9)
        vectors = {
            id_: await models.embed("embed", [each.text for each in excerpt.statements])
            for id_, excerpt in waiting.items()
        }
        await backlog.put_vectors(connection, own.key, "letters", vectors)
    await embed_all(library, engine := LetterEngine())
    async with library.index.open([library.id]) as collection:
        likeness = await likeness_to("efgh", collection, Models(engine))
        await likeness.embed((await Opened(collection).spots([0]))[0])
    assert [likeness.of(0, 0), likeness.of(0, 1), *likeness.best] == pytest.approx(
        [0, 1, 1, 0], abs=0.01
    )
    assert engine.texts == ["efgh"]


@on_both
async def test_another_model_embeds_again_after_what_has_no_vector(library, one_at_a_time):
    await library.add({"a.txt": "The fee is ten pounds.", "b.txt": "Offices close at noon."})
    await embed_all(library, LetterEngine())
    await library.add({"c.txt": "Mnop."})
    newer = LetterEngine("newer")
    await embed_next(library.db, Models(newer))
    assert (newer.texts, await pending(library)) == (["Mnop"], 2)
    found = await searched(library, "What is the fee?", newer)
    assert found.candidates[0].text == "The fee is ten pounds."
    await embed_all(library, newer)
    assert await pending(library) == 0
    assert None not in await cosines(library, "abcd", newer)


async def test_each_library_may_have_its_own_embedder(library):
    other = await Library.named(library.db, "other")
    await library.add({"a.txt": "Abcd."})
    await other.add({"a.txt": "Efgh."})
    engines = {library.id: LetterEngine("local"), other.id: LetterEngine("remote")}

    async def models_for(library_id):
        return Models(engines[library_id])

    rounds = [await embed_next(library.db, Models(LetterEngine()), models_for) for _ in range(3)]
    assert rounds == [True, True, False]
    assert [engine.texts for engine in engines.values()] == [["Abcd"], ["Efgh"]]


@on_both
@pytest.mark.usefixtures("too_large_to_embed_at_once")
async def test_the_document_that_was_asked_about_is_embedded_first(library, one_at_a_time):
    names = ("Alder Holdings", "Birch Holdings", "Cedar Holdings")
    await library.add(
        {
            f"{n}.md": f"# {n}\n\n" + "".join(f"## P{at}\n\n{n[0]}ef fee.\n\n" for at in range(3))
            for n in names
        }
    )
    await searched(library, "What is the fee of Birch Holdings?", engine := LetterEngine())
    engine.texts.clear()
    await embed_all(library, engine)
    assert "".join(text[0] for text in engine.texts) == "BBBAAACCC"


@on_both
async def test_progress_has_the_share_done_and_the_time_left(library):
    await library.add({f"{n}.txt": "Abcd efgh ijkl mnop." for n in range(4)})
    assert await progress(library) == backlog.Progress(4, 0, None)
    async with library.db.write() as connection:
        [own] = await backlog.backlogs(connection, None)
        [first] = await backlog.next_passages(connection, own.key, "m", 1)
        await backlog.put_vectors(connection, own.key, "m", {first: np.ones(4, "f") / 2}, 8)
    assert await progress(library) == backlog.Progress(3, 0.25, 24)
    note = await Library.named(library.db, "note")
    await note.add({"note.txt": "Abcd efgh."})
    assert await progress(note) == backlog.Progress(1, 0, 4)
    assert (await progress(library)).seconds_left == 28  # the note goes first


@pytest.mark.usefixtures("too_large_to_embed_at_once")
async def test_a_search_tells_of_documents_without_vectors_where_they_could_matter(library):
    async def told(question):
        return [each.subject for each in (await searched(library, question, engine)).shortfalls]

    engine = LetterEngine()
    await library.add({"a.txt": "The fee is ten pounds.", "b.txt": "Offices close at noon."})
    assert await told("What is the fee?") == []
    assert await told("List all the fees.") == ["2"]
    await library.add({"c.txt": "申请费为二十元。"})
    assert await told("What is the fee?") == ["1"]


async def test_the_reranker_reads_all_close_matches_and_few_of_those_far_behind(library):
    await library.add({f"{n}.txt": f"Boat {n} lies in the harbour." for n in range(30)})
    await library.add({"fee.txt": "The mooring fee in the harbour is ten pounds."})
    await embed_all(library, LetterEngine())
    await searched(library, "What is the mooring fee in the harbour?", clear := LetterEngine())
    await searched(library, "What lies in the harbour?", close := LetterEngine())
    assert (len(clear.reranked), len(close.reranked)) == (8, 24)
    assert "ten pounds" in clear.reranked[0]


async def test_remembered_postings_are_bounded(library, monkeypatch):
    monkeypatch.setattr(index, "REMEMBERED_POSTINGS", 2 * (index.POSTINGS_A_TERM + 1))
    await library.add({"a.txt": "Cats chase dogs."})
    assert await found(library, "cats chase dogs") == ["Cats chase dogs."]
    async with library.index.open([library.id]) as collection:
        kept = [term for term in ("cat", "chase", "dog") if collection.layout.postings.get(term)]
    assert kept == ["chase", "dog"]


async def test_a_short_library_gets_its_vectors_before_a_long_one_that_came_first(library):
    await library.add({f"{n}.txt": f"Chapter {n} is about a bridge." for n in range(200)})
    note = await Library.named(library.db, "note")
    await note.add({"note.txt": "The fee is ten pounds."})
    await embed_next(library.db, Models(LetterEngine()))
    assert (await pending(note), await pending(library)) == (0, 200)


def excerpts(name, text):
    return [passage.excerpt for passage in passages_of(name, read_document(name, text.encode()))]


def test_text_without_a_full_stop_is_cut_into_quotable_pieces():
    text = "word " * 1000
    statements = [s for excerpt in excerpts("a.txt", text) for s in excerpt.statements]
    assert max(len(s.text.split()) for s in statements) <= 150
    assert sum(len(s.text.split()) for s in statements) == 1000
