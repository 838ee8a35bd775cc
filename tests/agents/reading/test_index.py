import numpy as np
import pytest

from factdesk.agents.models.client import Models
from factdesk.agents.readers.formats import read_document
from factdesk.agents.reading import embed_next, passages_of
from factdesk.agents.reading.keywords import Keywords
from factdesk.agents.text.terms import search_terms
from factdesk.store.search import writing
from tests.agents.reading.library import Library


class LetterEngine:
    """Embeds a text as how often it has each letter."""

    def __init__(self, name="letters"):
        self.name = name

    def name_of(self, use):
        return self.name

    async def infer(self, use, pairs):
        rows = np.array([[text.count(c) for c in "abcdefghijklmnop"] for text, _ in pairs], "f")
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture
async def library(tmp_path):
    async with Library.open(tmp_path / "index.db") as opened:
        yield opened


async def found(library, text):
    async with library.index.open([library.id]) as collection:
        rows = await Keywords(collection).rows_with(search_terms(text))
        excerpts = await collection.excerpts(rows)
        return [excerpt.statements[0].text for excerpt in excerpts.values()]


async def pending(library):
    async with library.db.read() as connection:
        return await writing.pending(connection, library.id)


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


async def test_vectors_come_in_the_background_and_again_for_another_model(library):
    await library.add({"a.txt": "Abcd abcd. Efgh efgh.", "b.txt": "Ijkl mnop."})
    assert await pending(library) == 2
    models = Models(LetterEngine())
    assert await embed_next(library.db, models)
    assert not await embed_next(library.db, models)
    assert await pending(library) == 0
    async with library.index.open([library.id]) as collection:
        likeness = await collection.likeness("letters", (await models.embed("", ["efgh"]))[0])
    assert likeness.of(0, 1) == likeness.best[0] > 0.9
    assert likeness.of(0, 0) == likeness.best[1] == 0
    assert await embed_next(library.db, Models(LetterEngine("newer")))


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
