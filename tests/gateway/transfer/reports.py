"""Small reports, made as the product makes them, from sentences and the cards that they cite."""

from msgspec.structs import replace

from factdesk.contracts.claims import Claim, Conflict, Side
from factdesk.contracts.documents import About
from factdesk.contracts.draft import Draft, Outline, Section, Sentence
from factdesk.contracts.gate import rule
from factdesk.contracts.package import Content, Identity, Inputs, Outputs, Unknowns, seal
from factdesk.contracts.review import Verdict
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.task import Plan, Task
from factdesk.contracts.values import text_digest
from factdesk.gateway.render.report import report_of


def card(name="notes.md", about=None, **fields):
    made = SourceCard(name, name, text_digest(name), "2025-03-01", about=About(**(about or {})))
    return replace(made, **fields)


def says(text, source=None, *, quote=None, standing="unverified", verdict="supported"):
    quote, source = quote or text, source or card()
    start = int(text_digest(quote)[:6], 16)
    return text, source, Citation(source.id, start, start + len(quote), quote), standing, verdict


def report(*said, language="en", sides=()):
    claims, sentences, verdicts = [], [], []
    for number, (text, _, citation, standing, verdict) in enumerate(said):
        claims.append(Claim(f"c{number}", ("q1",), citation.quote, (citation,), standing, 1))
        sentences.append(Sentence(f"s{number}", "claim", text, (f"c{number}",)))
        verdicts.append(Verdict(f"s{number}", verdict, "", "test"))
    cards = tuple(dict.fromkeys(source for _, source, *_ in (*said, *sides)))
    conflict = Conflict("x1", "q1", tuple(Side(text, (cited,)) for text, _, cited, *_ in sides))
    draft = Draft("Ferries", language, (Section("s", "Findings", tuple(sentences), ()),))
    content = Content(
        Identity("rec_1", "run_1", "2025-03-01", ""),
        Inputs(Task("Ferries?"), Plan(()), (), cards),
        Outputs(Outline("Ferries", ()), draft),
        tuple(claims),
        (),
        (),
        tuple(verdicts),
        Unknowns(conflicts=(conflict,) if sides else ()),
    )
    package = seal(content, 1, None)
    return report_of(package, rule(package), ())
