"""Schemathesis makes requests from our own OpenAPI document, and none may end in a 500.

Its ids would all be 404s, so most are swapped for real ones. The app is called in this process,
behind a fence that lets it reach only the test's stand-in for the paper services.
"""

import copy
import json
import logging
import random
import re
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import cycle
from unittest import SkipTest
from urllib.parse import quote, urlencode

import httpx
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.generation.feedback import NO_FEEDBACK

from tests.agents.sources.stand_ins import OPEN_PORTS, fence
from tests.fuzz.inputs import ROUNDS, at_each_edge, fuzz, push_to_an_edge
from tests.fuzz.world import world

# Where a name alone does not say which kind of object is meant.
MEANT = {
    (r"/basket/", "item_id"): "basket_item",
    (r"/story-graph/sources/", "source_id"): "story_source",
    (r"/origin", "record_id"): "imported_record",
    (r"(record_id}|research)/(task|plan|run)$", "record_id"): "unrun_record",
}
# Bodies that chance does not find. What is known under a field's name takes the place of "".
_TASK = {"question": "", "library_ids": [""], "max_words": 300, "max_tokens": 9000, "to_year": 2020}
_PLAN = {"sub_questions": [{"id": "", "text": "", "queries": ["bridge"]}]}
_GROUND = {"sources": [{"source_id": "", "start": 0, "end": 10}]}
SOUND = {
    "POST /records": {"task": _TASK, "from_records": [""], "session_id": "a"},
    "POST /research/run": {"task": _TASK, "plan": _PLAN},
    "PUT /records/{record_id}/plan": {"plan": _PLAN},
    "POST /records/{record_id}/decisions": dict.fromkeys(("package_digest", "item", "reason"), "")
    | {"action": "choose_side", "side": 1},
    "PATCH /records/{record_id}/draft": {
        "package_digest": "",
        "edits": [{"op": "edit_sentence", "id": "", "text": ""}],
    },
    "POST /records/{record_id}/shares": {"version": 1, "days": 7},
    "POST /basket": {"source_id": "", "start": 0, "end": 10},
    "POST /documents/{document_id}/purge": {"reason": "", "copies": True},
    "POST /maps/{map_id}/graph": {
        "operations": [{"op": "add_node", "label": "Keystone", "year": 1931} | _GROUND]
    },
    "PUT /map-aliases": {"name": "", "titles": ["On arches"], "year": 1931},
    "POST /story-graph/items": {"type": "event", "kind": "decision"}
    | dict.fromkeys(("story_line_id", "title", "text"), ""),
    "PATCH /story-graph/items/{item_id}": {"title": "", "text": ""},
    "POST /story-graph/follow-ups": {"record_id": "", "text": "", "item_ids": [""]},
    "POST /supervisor/plans": {"name": "", "interval_minutes": 60, "period": {"days": 7}},
}


def cases_of(operation):
    ids = {parameter.name: "unknown" for parameter in operation.path_parameters}
    if not (operation.body or operation.query):  # Hypothesis takes long to start
        return [operation.Case(path_parameters=ids)] * min(ROUNDS, 5)
    found = []

    def generate(mode, count):
        @settings(fuzz(1), max_examples=count, phases=[Phase.generate])
        @given(operation.as_strategy(mode, path_parameters=ids, feedback=NO_FEEDBACK))
        def collect(case):
            found.append(case)

        collect()

    generate(GenerationMode.POSITIVE, 3 * ROUNDS)
    if ROUNDS > 1:  # these are slow to make
        with suppress(Unsatisfiable, SkipTest):  # it takes nothing that could be wrong
            generate(GenerationMode.NEGATIVE, ROUNDS)
    return found


def made_real(value, known, chance, share, name=""):
    if isinstance(value, dict):
        return {key: made_real(each, known, chance, share, key) for key, each in value.items()}
    if isinstance(value, list):
        return [made_real(each, known, chance, share, name) for each in value]
    alike = [real for real in known.get(name, ()) if type(real) is type(value)]
    return chance.choice(alike) if alike and chance.random() < share else value


def parts_of(case, visitor, chance, *, plain):
    """A `plain` one has every id real, and nothing pushed to an edge."""
    known = dict(visitor.known)
    for (where, name), meant in MEANT.items():
        if re.search(where, case.operation.path) and (plain or chance.random() < 0.7):
            known[name] = known[meant]
    body = case.body if isinstance(case.body, dict | list) else None
    if plain:
        body = SOUND.get(case.operation.label.replace("/api/v1", ""), body)
    parts = {"path": case.path_parameters, "query": case.query, "body": body}
    parts = made_real(copy.deepcopy(parts), known, chance, 1 if plain else 0.85)
    if not plain and chance.random() < 0.6:
        push_to_an_edge(parts if chance.random() < 0.2 else [parts["query"], parts["body"]], chance)
    return parts


def edges_of(operation, parts):
    """Chance seldom leaves a request sound in all but one place, so each place gets its turn."""
    for query, body in at_each_edge([parts["query"], parts["body"]]):
        yield parts | {"query": query, "body": body}
    for parameter in operation.query:
        is_number = re.search("integer|number", str(parameter.definition["schema"]))
        for edge in (2**31, 2**63) if is_number else ("²\x00",):
            yield parts | {"query": (parts["query"] or {}) | {parameter.name: edge}}


def request_for(case, parts, visitor, chance, *, plain):
    template = case.operation.path
    segments = {k: quote(str(v), "", errors="surrogatepass") for k, v in parts["path"].items()}
    query = urlencode(parts["query"] or {}, doseq=True, errors="surrogatepass")
    options = {"headers": {k: str(v).encode() for k, v in (case.headers or {}).items()}}
    if case.media_type == "multipart/form-data":
        name, content = visitor.files["imports" if "imports" in template else ""]
        file = [name, content if plain or chance.random() < 0.5 else chance.randbytes(40)]
        if not plain:
            file[0] = chance.choice((name, "", "..", "a" * 300 + ".md", "桥.docx", "a/b.pdf"))
        options["files"] = {"file": tuple(file)}
    elif case.media_type:
        options["headers"]["Content-Type"] = case.media_type
        sent = case.body if parts["body"] is None else parts["body"]
        options["content"] = json.dumps(sent, default=repr)
    url = f"http://desk.test{template.format_map(segments)}?{query}"
    return visitor.http.build_request(case.method, url, **options)


async def answer(here, visitor, request):
    """Its status, or 500 for a reply that broke off or never came."""
    try:
        return (await here.send(visitor, request)).status_code
    except Exception:
        logging.getLogger(__name__).exception("the reply broke off")
        return 500


def requests_for(operation, visitors):
    """The first and simplest case comes from every visitor, and the others from each in turn."""
    chance, (first, *others) = random.Random(operation.label), cases_of(operation)
    turns = [(first, role) for role in visitors] + list(zip(others, cycle(visitors)))
    for number, (case, role) in enumerate(turns):
        visitor, plain = visitors[role], number < len(visitors)
        parts = parts_of(case, visitor, chance, plain=plain)
        edges = edges_of(operation, parts) if number == 0 and ROUNDS > 1 else ()
        for each in (parts, *edges):
            with suppress(httpx.InvalidURL):  # no client could send it
                yield role, request_for(case, each, visitor, chance, plain=plain)


async def test_no_request_ends_in_a_500(tmp_path, caplog, request, database_kind):
    if database_kind == "postgresql":
        OPEN_PORTS.add(request.getfixturevalue("postgres").port)
    statuses, faults = defaultdict(Counter), {}
    with fence() as refused:
        async with world(tmp_path) as here:
            schema = schemathesis.openapi.from_dict(here.schema)
            schema.config.generation.update(with_security_parameters=False)
            for operation in (found.ok() for found in schema.get_all_operations()):
                for role, sent in requests_for(operation, here.visitors):
                    caplog.clear()
                    status = await answer(here, here.visitors[role], sent)
                    statuses[operation.label][status] += 1
                    if status == 500:
                        cause = caplog.text.strip().rpartition("\n")[2][:200]
                        asked = f"{role} {str(sent.url)[:300]} {sent.read()[:500]}"
                        faults.setdefault((operation.label, cause), (asked, caplog.text))
                    if sent.method != "GET" and not 400 <= status < 500:
                        await here.reset()
    assert not refused
    for (label, _), (asked, trace) in faults.items():
        print(label, asked, trace[-1500:].encode(errors="replace").decode(), sep="\n")
    total = sum(statuses.values(), Counter())
    unreached = [label for label, seen in statuses.items() if seen.keys() <= {401, 403, 404, 429}]
    succeeded = [label for label, seen in statuses.items() if min(seen) < 300]
    print(f"{total.total()} requests: {dict(total)}; never found: {unreached}")
    print(f"{len(succeeded)} of {len(statuses)} succeeded; not {statuses.keys() - succeeded}")
    assert not faults, list(faults)
    assert len(unreached) < 0.1 * len(statuses) and len(succeeded) > 0.7 * len(statuses)
