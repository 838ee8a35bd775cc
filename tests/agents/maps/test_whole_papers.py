"""The map of a paper whose full text is stored, with a scripted language model and with none."""

from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.findings import Finding, without_fragments
from factdesk.agents.maps.proposals import draw_proposals
from factdesk.agents.maps.survey import survey
from factdesk.agents.maps.works import Work
from factdesk.agents.readers.formats import read_document
from factdesk.contracts.sources import Citation, Source, SourceCard
from tests.agents.evidence.support import source
from tests.agents.roles.writer.prose.endpoint import stand_in
from tests.agents.roles.writer.prose.jobs import chat_with
from tests.shared_data import DATA as SHARED_DATA
from tests.shared_data import needs_data

AUTHORS, DATED = "A. Sample and B. Example, Erewhon Institute.", "Presented at ShoreConf 2021."
OFFER = "Our Tidal Rake Network (TRN) sorts pebbles by size."
LOSS = "The loss is L = ∑ d(x, y) over all pairs."
DATA = "Beach Survey Photos is a set of labelled pictures from forty beaches."
BEATS, DENIED = "We outperform SieveNet on every beach.", "We do not use GravelBench."
CUT = "where the weights are learned."
BODY = ("## 2 Method", OFFER, LOSS, CUT, "## 3 Experiments", DATA, BEATS, DENIED)
TABLE = "| Model | Score | Year |\n|---|---|---|\n| SieveNet | 61.2 | 2018 |\n| TRN | 70.4 | 2021 |"
OPENING = ("# Sorting Pebbles", AUTHORS, DATED, "## Abstract", "Pebbles are hard to sort.")
PAPER = source("\n\n".join((*OPENING, *BODY, TABLE)), "pebbles.md")


def reading(things=(), relations=(), year=None):
    """Each names its sentence by its text."""

    def respond(call):
        listed = (section["sentences"] for section in call.material["sections"])
        numbers = {text: number for each in listed for number, text in each.items()}

        def rows(given, *names):
            found = (dict(zip(("sentence", *names), row, strict=False)) for row in given)
            return [row | {"sentence": numbers.get(row["sentence"], 999)} for row in found]

        return {
            "things": rows(things, "name", "kind", "role", "short"),
            "relations": rows(relations, "subject", "relation", "object"),
            "year": year and rows([year], "year")[0],
        }

    return respond


async def mapped(respond, paper=PAPER, **endpoint):
    builder = survey(MapBuilder("Pebbles", "en"), [paper])
    async with stand_in(respond) as server:
        await draw_proposals(builder, chat_with(server, **endpoint))
    return builder.atlas(), server.calls


def edges_in(content):
    labels = {node.id: node.label for node in content.graph.nodes}
    return {
        (labels[e.from_node], e.label or e.kind, labels[e.to_node], e.sources[0].quote)
        for e in content.graph.edges
    }


async def test_methods_datasets_relations_and_year_come_from_the_body_with_their_quotes():
    things = [
        (OFFER, "Tidal Rake Network", "method", "introduces", "TRN"),
        (DATA, "Beach Survey Photos", "dataset", "uses"),
        (BEATS, "SieveNet", "method", "compares"),
    ]
    found, calls = await mapped(
        reading(things, [(BEATS, "TRN", "improves", "SieveNet")], (DATED, 2021))
    )
    assert edges_in(found) == {
        ("Sorting Pebbles", "introduces", "Tidal Rake Network", OFFER),
        ("Sorting Pebbles", "uses", "Beach Survey Photos", DATA),
        ("Sorting Pebbles", "compares with", "SieveNet", BEATS),
        ("Tidal Rake Network", "improves", "SieveNet", BEATS),
    }
    assert [(n.kind, n.year, n.aliases) for n in found.graph.nodes[:3]] == [
        ("paper", 2021, ()),
        ("method", 2021, ("TRN",)),
        ("dataset", None, ()),
    ]
    assert [(e.time, e.sources[0].quote) for e in found.timeline.events] == [("2021", DATED)]
    grounds = [ground for edge in found.graph.edges for ground in edge.sources]
    assert all(PAPER.document.text[g.start : g.end] == g.quote for g in grounds)
    assert (len(calls), found.notes) == (1, ())


async def test_what_its_sentence_lacks_or_denies_and_what_is_no_name_is_left_out():
    things = [
        (OFFER, "TRN", "method", "introduces"),
        (BEATS, "SieveNet", "method", "compares"),
        (OFFER, "MoonNet", "method", "uses"),
        ("No such sentence.", "SieveNet", "method", "uses"),
        (DENIED, "GravelBench", "benchmark", "uses"),
        (LOSS, "L = ∑ d(x, y)", "method", "uses"),
        (DATA, "a set of", "dataset", "uses"),
    ]
    relations = [(BEATS, "SieveNet", "improves", "TRN"), (DATA, "TRN", "uses", "SieveNet")]
    found, _ = await mapped(reading(things, relations, (DATED, 2019)))
    assert [(n.label, n.year) for n in found.graph.nodes] == [
        ("Sorting Pebbles", None),
        ("TRN", None),
        ("SieveNet", None),
    ]
    assert len(found.graph.edges) == 2 and found.notes[0].startswith("7 of the model's 9")


async def test_a_remote_model_gets_only_selected_sentences_unless_it_may_read_whole():
    found, (call,) = await mapped(reading(), remote=True)
    assert OFFER in call.user and DATA not in call.user
    assert "did not read 1 of 1 papers whole" in found.notes[0]
    found, (call,) = await mapped(reading(), remote=True, whole_documents=True)
    assert DATA in call.user and not found.notes


async def test_a_paper_longer_than_the_window_is_read_to_its_end():
    filler = (f"Beach {n} was walked twice at low tide in the spring." for n in range(300))
    long = source("\n\n".join((*OPENING, *filler, DATA)), "long.md")
    respond = reading([(DATA, "Beach Survey Photos", "dataset", "uses")])
    found, calls = await mapped(respond, long, context_tokens=4000)
    assert len(calls) > 1 and found.graph.nodes[-1].label == "Beach Survey Photos"


def test_a_reports_formulas_fragments_rows_and_author_lines_are_no_nodes():
    text = PAPER.document.text
    row = PAPER.document.tables[0].rows[0]
    quotes = (AUTHORS, LOSS, CUT, text[row.start : row.end], OFFER)
    findings = [
        Finding(q, (Citation(PAPER.card.id, text.index(q), text.index(q) + len(q), q),), "q1")
        for q in quotes
    ]
    builder = MapBuilder("Pebbles", "en")
    assert [each.text for each in without_fragments(builder, findings, [Work(PAPER)])] == [OFFER]
    assert without_fragments(builder, findings, []) == findings


def test_with_no_model_a_paper_has_its_year_from_its_imprint():
    imprint = "Published as a conference paper at ShoreConf 2021"
    paper = source("\n\n".join((OPENING[0], imprint, *OPENING[3:], *BODY)), "pebbles.md")
    found = survey(MapBuilder("Pebbles", "en"), [paper]).atlas()
    assert found.graph.nodes[0].year == 2021
    assert [(e.time, e.sources[0].quote) for e in found.timeline.events] == [("2021", imprint)]


@needs_data
def test_so_has_a_real_one():
    file = SHARED_DATA / "documents/formats/two-column-paper.pdf"
    document = read_document(file.name, file.read_bytes())
    paper = Source(SourceCard("s", file.name, "", "2026-01-01", about=document.about), document)
    (node,) = survey(MapBuilder("DPR", "en"), [paper]).atlas().graph.nodes
    assert (node.kind, node.year) == ("paper", 2020)
