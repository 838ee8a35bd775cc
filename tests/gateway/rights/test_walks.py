"""Seeded walks of several users who share, unshare, replace, delete, decide, refresh and import.

Nobody is shown words that they were never given, and what is signed agrees with its decisions.
`FACTDESK_WALKS=50` takes more walks.
"""

import itertools
import os
import random
import re
from collections import Counter

import pytest
from msgspec.structs import replace

from factdesk.gateway.api.auth import SESSION_COOKIE
from factdesk.gateway.services.story.reviews import StoryReviews
from tests.gateway.rights.given import Given, marks_in
from tests.gateway.rights.reading import words_of

STEPS = 30
LOOKS = 4  # at random addresses, after each step
NAMES = ("bridge.md", "bridge-2.md", "tunnel.md")
ASKED = "What is the bridge made of? What is the tunnel made of?"
QUERIES = {"export": ("?format=bundle", "?format=bundle&version=1", "?format=md")}
LISTS = ("/basket", "/maps", "/records", "/inbox", "/story-graph/search", "/supervisor/suggestions")


def first_lines(search):
    """So that a report quotes only a part of each file."""

    def cut(candidate):
        line = candidate.text.partition("\n")[0]
        quote = replace(candidate.citations[0], end=len(line), quote=line)
        return replace(candidate, text=line, citations=(quote,))

    async def handle(request, job):
        part = request.sub_question
        part = type(part)(part.id, "tunnel" if part.id == "q2" else "bridge")
        found = await search(replace(request, sub_question=part), job)
        return replace(found, candidates=tuple(map(cut, found.candidates)))

    return handle


class Walk:
    def __init__(self, office, admin, people, seed):
        self.office, self.admin, self.people, self.dice = office, admin, people, random.Random(seed)
        self.editors = [person for person in people if person.user.may_decide]
        self.given, self.numbers, self.done = Given(office, people), itertools.count(), Counter()
        self.owners = {name: {} for name in ("library_id", "source_id", "record_id", "map_id")}
        self.sessions, self.trail = {}, []

    async def begin(self):
        await self.admin.do("POST", "/groups", {"name": "team"})
        for person in self.people:
            self.sessions[person] = await self.office.desk.accounts.sign_in(person.token)
            await person.do("PUT", "/supervisor", {"enabled": True})
        await self.new_library()
        await self.share()
        await self.given.update()
        for way, person in enumerate(self.dice.sample(self.people, len(self.people))):
            await self.research(person, way)
            await self.office.bench.drain()

    async def step(self):
        acts = {self.upload: 2, self.share: 2, self.unshare: 3, self.regroup: 1, self.withdraw: 1}
        acts |= {self.new_library: 0.5, self.delete_library: 0.2, self.research: 3, self.again: 5}
        acts |= {self.edit: 2, self.settle: 4, self.hand_over: 0.7, self.map: 1, self.review: 1}
        acts |= {self.correct: 4}
        [act] = self.dice.choices(list(acts), list(acts.values()))
        await act()
        await self.given.update()
        if self.dice.random() < 0.8:
            await self.office.bench.drain()
        else:  # people go on while the roles are half way
            for _ in range(self.dice.randrange(3)):
                for message in await self.office.bench.due():
                    await self.office.bench.deliver(message)
        await self.given.update()
        for _ in range(LOOKS):
            await self.look(self.dice.choice(self.people), self.dice.choice(self.addresses()))
        await self.try_source(self.dice.choice(self.people), self.pick("source_id")[0])

    def pick(self, kind):
        """One of the newest few, and its owner."""
        return self.dice.choice(list(self.owners[kind].items())[-6:] or [("none", self.people[0])])

    async def call(self, person, method, path, body=None, **options):
        """The reply, or None for a refusal."""
        reply = await person.ask(method, path, body, **options)
        self.trail.append(f"{person.name} {method} {path} {body or ''} {reply.status_code}")
        assert reply.status_code < 500, reply.text
        if not reply.is_success:
            return None
        self.done[method, re.sub(r"/(\w+_\w+|default|team)\b", "", path)] += 1
        return reply.json() if reply.content else {}

    def note(self, kind, made, owner):
        if made:
            self.owners[kind][made["id"]] = owner

    async def new_library(self):
        person = self.dice.choice(self.people)
        made = await self.call(person, "POST", "/libraries", {"name": "Works"})
        self.note("library_id", made, person)
        for name in NAMES:
            await self.upload(made["id"], name)

    async def upload(self, library_id=None, name=None):
        library_id, name = library_id or self.pick("library_id")[0], name or self.dice.choice(NAMES)
        owner, n = self.owners["library_id"][library_id], next(self.numbers)
        text = f"The {name[:6]} is made of q{n}z.\n\n## Plan w{n}z\n\nThe board decided on w{n}z."
        path = f"/libraries/{library_id}/documents"
        if reply := await self.call(owner, "POST", path, files={"file": (name, text.encode())}):
            self.note("source_id", reply["items"][0], owner)

    async def withdraw(self):
        library_id, owner = self.pick("library_id")
        path = f"/libraries/{library_id}/documents"
        if (listed := await self.call(owner, "GET", path)) and listed["items"]:
            document_id = self.dice.choice(listed["items"])["document_id"]
            await self.call(owner, "DELETE", f"{path}/{document_id}")

    async def delete_library(self):
        library_id, owner = self.pick("library_id")
        await self.call(owner, "DELETE", f"/libraries/{library_id}")
        await self.new_library()

    async def share(self, method="PUT", library_id=None):
        library_id = library_id or self.pick("library_id")[0]
        owner = self.owners["library_id"][library_id]
        for group in ("default", "team"):
            await self.call(owner, method, f"/libraries/{library_id}/groups/{group}")

    async def unshare(self):
        await self.share("DELETE")
        await self.given.update()
        await self.upload()

    async def regroup(self):
        group, person = self.dice.choice(["default", "team"]), self.dice.choice(self.people)
        method = self.dice.choice(["PUT", "PUT", "DELETE"])
        await self.call(self.admin, method, f"/groups/{group}/members/{person.name}")

    async def research(self, person=None, way=None):
        person = person or self.dice.choice(self.people)
        known = [
            id_ for id_ in self.owners["source_id"] if id_ in self.given.readable[person.user.id]
        ]
        source_id = self.dice.choice([*known[-4:] * 3, self.pick("source_id")[0]])
        await self.call(person, "POST", "/basket", {"source_id": source_id, "start": 0, "end": 10})
        ways = [
            ({"library_ids": [self.pick("library_id")[0]]}, {}),
            ({"materials": [{"source_id": id_} for id_ in (source_id, *known[-3:])]}, {}),
            ({}, {"use_basket": True}),
            ({}, {"from_records": [self.pick("record_id")[0]]}),
        ]
        task, more = self.dice.choice(ways) if way is None else ways[way]
        body = {"task": {"question": ASKED, **task}, **more}
        if made := await self.call(person, "POST", "/records", body):
            self.note("record_id", made, person)
            await self.call(person, "POST", f"/records/{made['id']}/run", {})

    async def again(self):
        record_id, owner = self.pick("record_id")
        path = f"/records/{record_id}"
        way = self.dice.choice(["run", "messages", "regenerate", "rerun", *["refresh"] * 4])
        if way == "rerun" and (report := await self.call(owner, "GET", f"{path}/report")):
            way = f"sections/{self.dice.choice(report['sections'])['id']}/rerun"
        body = {"text": ASKED} if way == "messages" else {}
        made = await self.call(owner, "POST", f"{path}/{way}", body)
        if made and way == "regenerate":
            self.note("record_id", made, owner)
            await self.call(owner, "POST", f"/records/{made['id']}/run", {})

    async def correct(self):
        """A cited file is replaced, perhaps in private; the report is refreshed and signed anew."""
        record_id, owner = self.pick("record_id")
        cited = await self.office.rows(
            "select library_id, name from record_sources join sources on sources.id = source_id"
            f" join documents on documents.id = document_id where record_id = '{record_id}'"
            " order by name"
        )
        if cited:
            library_id, name = self.dice.choice(cited)
            if self.dice.random() < 0.4:
                await self.share("DELETE", library_id)
            await self.upload(library_id, name)
            await self.given.update()
            await self.call(owner, "POST", f"/records/{record_id}/refresh", {})
            await self.office.bench.drain()
            await self.settle(record_id)

    async def edit(self):
        record_id, owner = self.pick("record_id")
        if not (report := await self.call(owner, "GET", f"/records/{record_id}/report")):
            return
        section = self.dice.choice(report["sections"])
        cite = [{"source_id": self.pick("source_id")[0], "start": 0, "end": 10}]
        edits = [{"op": "add_sentence", "section_id": section["id"], "text": "The", "cite": cite}]
        edits += [{"op": "delete_sentence", "id": s["id"]} for s in section["sentences"][-1:]]
        body = {"package_digest": report["digest"], "edits": [self.dice.choice(edits)]}
        await self.call(owner, "PATCH", f"/records/{record_id}/draft", body)

    async def settle(self, record_id=None):
        """An editor works through the open items, and signs."""
        editor = self.dice.choice(self.editors)
        path = f"/records/{record_id or self.pick('record_id')[0]}"
        for _ in range(6):
            if not (package := await self.call(editor, "GET", f"{path}/package")):
                return
            body = {"action": "accept", "package_digest": package["digest"], "reason": "Read it."}
            if items := package["open_items"]:
                ways = ["choose_side"] * 4 + ["keep_both"] if items[0]["kind"] == "conflict" else []
                action = self.dice.choice(ways or ["override", "override", "remove", "send_back"])
                body |= {"action": action, "item": items[0]["key"], "side": self.dice.randint(1, 2)}
            decided = await self.call(editor, "POST", f"{path}/decisions", body)
            await self.office.bench.drain()
            await self.given.update()
            if not (decided and items):
                break
        await self.check_signature(editor, path)

    async def hand_over(self):
        (record_id, owner), to = self.pick("record_id"), self.dice.choice(self.people)
        if (pack := await self.look(owner, f"/api/v1/records/{record_id}/pack")).is_success:
            self.given.marks[to.user.id] |= marks_in(words_of(pack))
            made = await self.call(to, "POST", "/imports", files={"file": ("a.zip", pack.content)})
            self.note("record_id", made, to)
            for library_id in made["task"]["library_ids"] if made else ():
                self.note("library_id", {"id": library_id}, to)

    async def map(self):
        person, body = self.dice.choice(self.people), {"title": "Works"}
        body["library_ids"] = [self.pick("library_id")[0]]
        self.note("map_id", await self.call(person, "POST", "/maps", body), person)
        map_id, owner = self.pick("map_id")
        await self.call(owner, "POST", f"/maps/{map_id}/rebuild", {})
        for editor in self.editors:
            await self.look(editor, f"/api/v1/maps/{map_id}")

    async def review(self):
        person = self.dice.choice(self.people)
        if review := await self.call(person, "POST", "/supervisor/reviews", {}):
            await StoryReviews(self.office.desk).finish(person.user, review["id"])
            await self.look(person, "/api/v1/story-graph/search?limit=50")

    def addresses(self):
        """Every route and page that takes one of the ids, whenever it was added to the app."""
        found = [f"/api/v1{path}" for path in LISTS]
        for route in self.office.http._transport.app.routes:
            names = list(route.path_parameters)
            if "GET" in route.methods and len(names) == 1 and names[0] in self.owners:
                path = route.path_format.format(**{names[0]: self.pick(names[0])[0]})
                found += [path + query for query in QUERIES.get(path.rpartition("/")[2], [""])]
        return found

    async def look(self, person, address):
        headers = {"Authorization": f"Bearer {person.token}"}
        if not address.startswith("/api/"):
            headers = {"Cookie": f"{SESSION_COOKIE}={self.sessions[person]}"}
        reply = await self.office.http.get(address, headers=headers)
        seen = marks_in(words_of(reply))
        assert seen <= self.given.marks[person.user.id], f"{person.name} at {address}"
        self.done["shown"] += bool(seen)
        return reply

    async def try_source(self, person, source_id):
        reply = await self.look(person, f"/api/v1/sources/{source_id}")
        assert reply.is_success == (source_id in self.given.readable[person.user.id])

    async def check_signature(self, person, path):
        report = await self.call(person, "GET", f"{path}/export?format=json")
        if not (report and report["accepted"]):
            return
        self.done["signed"] += 1
        decisions = (await person.get(f"{path}/package"))["decisions"]
        signature = next(d for d in decisions if d["id"] == report["accepted"]["id"])
        assert (signature["action"], signature["package_digest"]) == ("accept", report["digest"])
        assert signature["person"] in (await person.ask("GET", f"{path}/export?format=md")).text
        sentences = [s for section in report["sections"] for s in section["sentences"]]
        stated = {s["text"] for s in sentences if s["kind"] == "claim"}
        for conflict in report["conflicts"]:
            sides = {side["text"]: side["state"] for side in conflict["sides"]}
            assert conflict["outcome"] != "open"
            assert len(stated & sides.keys()) <= 1, "both sides are stated"
            if conflict["outcome"] == "chosen":
                self.done["chosen"] += 1
                chosen = next(d for d in decisions if d["id"] == conflict["decision"]["id"])
                assert sides[chosen["text"]] == "chosen" and stated & sides.keys() <= {
                    chosen["text"]
                }

    async def close_everything(self):
        """All sharing ends, the files are replaced in private, and the first records run again."""
        for library_id in list(self.owners["library_id"]):
            await self.share("DELETE", library_id)
            await self.upload(library_id, NAMES[0])
            await self.upload(library_id, NAMES[1])
        for record_id, owner in list(self.owners["record_id"].items())[: len(self.people)]:
            await self.call(owner, "POST", f"/records/{record_id}/run", {})
        await self.given.update()
        await self.office.bench.drain()
        await self.given.update()

    async def end(self):
        await self.office.bench.drain()
        await self.given.update()
        for record_id, owner in self.owners["record_id"].items():
            await self.check_signature(owner, f"/records/{record_id}")
        await self.close_everything()
        for address in self.addresses():
            await self.look(self.dice.choice(self.people), address)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FACTDESK_WALKS", "2"))))
async def test_nobody_is_shown_what_they_were_never_given(
    office, admin, author, stranger, editor, seed
):
    handlers = office.bench.handlers
    handlers["searcher"] = first_lines(handlers["searcher"])
    walk = Walk(office, admin, [author, stranger, editor, await office.hire("ed", "editor")], seed)
    try:
        await walk.begin()
        for _ in range(STEPS):
            await walk.step()
        await walk.end()
    finally:
        print(*walk.trail, walk.done, sep="\n")
    assert walk.done["shown"] and walk.done["signed"], "the walk went nowhere"
