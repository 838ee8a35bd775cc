import pytest

from factdesk.agents.maps.aliases import alias_table
from factdesk.agents.maps.matching import best_first, wanted_for
from factdesk.agents.sources.papers.paper import Paper
from factdesk.contracts.maps.model import Node
from factdesk.gateway.services.maps.maps import Maps
from factdesk.store import allowances
from factdesk.store.users import DEFAULT_GROUP
from tests.agents.roles.writer.prose.endpoint import Refusal, in_turn, stand_in
from tests.agents.sources import scholarly
from tests.agents.sources.scholarly import work
from tests.agents.sources.stand_ins import Said
from tests.agents.sources.support import outside
from tests.gateway.services.administration.office import open_office
from tests.gateway.services.maps.support import edit, new_map, nodes_in, relations_in

SIEVE, RAKE = "SieveNet: Sorting Pebbles by Sight", "RakeNet: Sorting Pebbles by Touch and Weight"
WORKS = [
    work("W1", SIEVE, "Pebbles vary. We propose SieveNet for sorting pebbles.", doi="10.1000/1"),
    work(
        "W2",
        RAKE,
        "We propose RakeNet, which needs tide tables for sorting pebbles.",
        doi="10.1000/2",
        referenced_works=["https://openalex.org/W1", "https://openalex.org/W404"],
    ),
]
BOTH = "doi:10.1000/1|10.1000/2"
CITED = {(SIEVE, "is cited by", RAKE)}
BIBTEX = f"""@article{{a, title={{{RAKE}}}, year=2021, author={{Group, One}},
  abstract={{We propose RakeNet, which needs tide tables. RakeNet never needs daylight.}}}}"""


def go_down(services):
    for path in list(services.routes):
        services.routes[path] = Said(status=503)


async def dive(person, label, **more):
    path = await new_map(person)
    await edit(
        person,
        path,
        "graph",
        {"op": "add_edge", "from_node": label, "to_node": "Sand", "kind": "uses"},
    )
    return path, (await person.do("POST", f"{path}/dive", {"node": label, **more}))["dive"]


def test_matches_are_ranked_by_year_and_alias_then_label_then_year_alone():
    papers = [
        Paper("Transformer cooling in substations", year=1999, citations=9000),
        Paper("A census of gulls", year=2017),
        Paper("On gulls", year=2001),
        Paper("A weighted Transformer network", year=2017),
        Paper("Attention is all you need", year=2017),
    ]
    found = best_first(papers, wanted_for(Node(id="t", label="Transformer"), alias_table({})))
    assert [(each.match, each.confidence) for each in found] == [
        ("year_and_alias", "high"),
        ("year_and_label", "medium"),
        ("year", "low"),
        ("label", "low"),
    ]


async def test_a_dive_asks_all_three_services_and_stores_what_it_finds(services, scholar):
    abstract = "Pebbles vary. We propose a sieve. It is quick. It is cheap."
    services.routes["/s2/paper/search"] = {
        "total": 1,
        "data": [scholarly.scholar("s1", "A Mesh Is All It Takes", abstract, year=2019)],
    }
    alias = {"name": "筛网", "titles": ["A mesh is all it takes"], "year": 2019}
    await scholar.do("PUT", "/map-aliases", alias)
    path, found = await dive(scholar, "筛网")
    assert (found["match"], found["confidence"]) == ("year_and_alias", "high")
    assert found["contribution"] == "We propose a sieve. It is quick."
    assert found["answered"] == ["OpenAlex", "Semantic Scholar", "arXiv"]
    assert found["place"] == "“筛网” uses “Sand”."
    assert nodes_in(await scholar.get(path))["筛网"]["dive"] == found


@pytest.mark.parametrize(
    ("is_down", "says"), [(True, "No paper service"), (False, "No paper that")]
)
async def test_with_no_paper_a_dive_explains_from_the_map_and_says_so(
    services, scholar, is_down, says
):
    if is_down:
        go_down(services)
    _, found = await dive(scholar, "ViT")
    assert (found["from_map_alone"], found["paper"], found["confidence"]) == (True, None, "none")
    assert found["explanation"].startswith(says)
    assert (found["place"], len(found["failures"])) == ("“ViT” uses “Sand”.", 3 * is_down)


async def test_a_search_gives_papers_joined_by_a_services_citation_data(services, scholar):
    services.searched, services.filtered[BOTH] = WORKS, WORKS
    found = await scholar.do("POST", "/maps", {"title": "Pebbles", "search": "sorting pebbles"})
    assert relations_in(found, "citation") == CITED
    assert found["graph"]["edges"][0]["sources"][0]["name"] == "OpenAlex"
    assert found["notes"][0].startswith("No service gave the references of 1 of 2 papers")


async def test_semantic_scholar_gives_what_openalex_lacks_and_an_outage_undoes_nothing(
    services, scholar, monkeypatch
):
    monkeypatch.setattr("factdesk.store.gathering.services.CACHE_SECONDS", 0)
    services.searched = WORKS
    references = "/s2/paper/DOI:10.1000/2/references"
    services.routes["/s2/paper/DOI:10.1000/1/references"] = Said(status=404)
    services.routes[references] = {"data": [{"citedPaper": scholarly.scholar("s1", SIEVE)}]}
    path = await new_map(scholar, search="sorting pebbles")
    services.routes[references] = Said(status=503)
    assert relations_in(await scholar.do("POST", f"{path}/rebuild"), "citation") == CITED
    go_down(services)
    assert (await scholar.ask("POST", f"{path}/rebuild")).json()["code"] == "no_service"
    assert relations_in(await scholar.get(path), "citation") == CITED


async def test_a_record_that_searched_papers_has_their_citations(tmp_path, services):
    services.searched, services.filtered[BOTH] = WORKS, WORKS
    async with outside(tmp_path, services) as desk:
        record = await desk.research("Sorting pebbles?", papers=True)
        asked, maps = len(services.asked), Maps(desk.bench.desk)
        found = await maps.get(desk.bench.user, record.id)
        assert [edge.origin for edge in found.graph.edges].count("citation") == 1
        assert len(services.asked) > asked
        asked = len(services.asked)
        assert await maps.get(desk.bench.user, record.id) == found
        assert len(services.asked) == asked


async def test_bibtex_is_mapped_with_no_service(author):
    found = await author.do("POST", "/maps", {"title": "Pebbles", "papers": [BIBTEX, "nonsense"]})
    assert relations_in(found) == {(RAKE, "introduces", "RakeNet")}
    assert [event["time"] for event in found["timeline"]["events"]] == ["2021"]
    assert found["notes"] == ["Papers not found (1): nonsense"]


async def test_a_recipe_that_can_give_nothing_is_refused(author):
    for recipe, refusal in (
        ({"papers": ["nonsense"]}, (400, "bad_input")),
        ({"search": "卵石"}, (400, "english_needed")),
        ({"search": "pebbles"}, (409, "papers_not_set_up")),
        ({"library_ids": ["a\0"] * 51}, (400, "bad_input")),
    ):
        assert await author.refused("POST", "/maps", {"title": "P", **recipe}) == refusal


async def test_a_model_adds_only_relations_whose_sentence_names_both_ends(tmp_path):
    def relation(sentence, one, other, kind="concept", relation="depends_on"):
        ends = {"subject": {"name": one, "kind": "method"}, "object": {"name": other, "kind": kind}}
        return {"sentence": sentence, "relation": relation, **ends}

    proposed = [
        relation(1, "RakeNet", "tide tables"),
        relation(1, "RakeNet", "moonlight"),
        relation(2, "RakeNet", "daylight"),
        relation(9, "RakeNet", "tide tables"),
        relation(1, "RakeNet", "tide", "paper"),
        relation(1, "RakeNet", "tables", relation="adores"),
    ]
    async with (
        stand_in(in_turn({"relations": proposed}, Refusal(401))) as model,
        open_office(tmp_path, paper_services=(), **model.settings) as office,
    ):
        author = await office.hire("researcher-1")
        found = await author.do("POST", "/maps", {"title": "Pebbles", "papers": [BIBTEX]})
        assert relations_in(found, "model") == {("RakeNet", "depends_on", "tide tables")}
        (ground,) = found["graph"]["edges"][-1]["sources"]
        assert ground["quote"] == "We propose RakeNet, which needs tide tables."
        assert found["notes"][0].startswith("5 of the model's 6")
        again = await author.do("POST", f"/maps/{found['id']}/rebuild")
        assert again["graph"] == found["graph"]
        assert again["notes"][0].startswith("The language model added nothing")


async def test_a_models_tokens_count_and_past_the_allowance_the_rules_build_alone(tmp_path):
    async with (
        stand_in(in_turn({"relations": []})) as model,
        open_office(tmp_path, paper_services=(), **model.settings) as office,
    ):
        author = await office.hire("researcher-1")
        path = await new_map(author, papers=[BIBTEX])
        tokens = (await author.get("/me"))["spent"]["tokens"]
        assert tokens > 0
        for allowance, says in (
            (allowances.Allowance(tokens_per_day=tokens), "used up"),
            (allowances.Allowance(models=()), "may not use it"),
        ):
            async with office.db.write() as connection:
                await allowances.grant(connection, DEFAULT_GROUP, allowance)
            found = await author.do("POST", f"{path}/rebuild")
            assert says in found["notes"][0] and "RakeNet" in nodes_in(found)
            assert (await author.get("/me"))["spent"] == {"runs": 0, "tokens": tokens, "running": 0}
