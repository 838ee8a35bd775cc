"""Realistic packages from fictional sources: `sample()` for a whole one, `Builder` for yours."""

import json
from dataclasses import replace

import msgspec

from factdesk.contracts.claims import Claim, Conflict, Coverage, Shortfall, Side
from factdesk.contracts.decisions import Decision
from factdesk.contracts.documents import About, Block, Document, Locator
from factdesk.contracts.draft import Draft, Layout, Outline, OutlineSection, Section, Sentence
from factdesk.contracts.gate import rule
from factdesk.contracts.package import (
    Content,
    Identity,
    Inputs,
    LibraryScope,
    Outputs,
    Unknowns,
    seal,
)
from factdesk.contracts.review import Verdict
from factdesk.contracts.sources import Citation, Source, SourceCard
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.values import digest_of, text_digest
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.render.report import report_of

# Pieces of text that mean something to Markdown, HTML or XML.
AWKWARD = [
    *"*_`[]()<>!#|~\\&-+=:$\n\t\x00\x1b\u202e 字a",
    *("**", "1. ", "1) ", "- ", "# ", "    ", "\n\n", "---", "```", "&amp;", "&#60;", "<b>"),
    *("<br>", "<!--", "<script>", "[a](javascript:a)", "![a](a)", "[1]: a", "<1@a.example>"),
]


class Builder:
    def __init__(self, question="How long is the appeal period?", *sub_questions, **task):
        self.task = Task(question, **task)
        asked = sub_questions or (question,)
        self.plan = Plan(tuple(SubQuestion(f"q{n}", text) for n, text in enumerate(asked, 1)))
        self.title = question
        self.library = LibraryScope(
            "lib", "档案" if self.task.report_language == "zh" else "files", 12
        )
        self.sources, self.sentences = {}, {}
        self.claims, self.verdicts, self.sections, self.conflicts = [], [], [], []
        self.findings, self.left_out = [], ()
        self.unknowns = {}

    def source(self, name, text, *, url=None, **about):
        id_ = f"src{len(self.sources) + 1}"
        card = SourceCard(id_, name, text_digest(text), "2026-03-02", url=url, about=About(**about))
        self.sources[id_] = Source(card, Document(text, (Block(0, len(text)),), card.about))
        return id_

    def cite(self, source, quote, *, ocr=False, **locator):
        start = self.sources[source].document.text.index(quote)
        return Citation(source, start, start + len(quote), quote, Locator(**locator), ocr)

    def claim(self, *citations, text="", verdict="supported", reason="", attribution="", **claim):
        """A claim and the sentence that states it. Returns the sentence's id."""
        text = text or citations[0].quote
        id_ = f"k{len(self.claims) + 1}"
        standing = claim.pop("standing", "unverified")
        self.claims.append(Claim(id_, ("q1",), text, citations, standing, 0.9, **claim))
        sentence = self._sentence("claim", text, (id_,), attribution)
        if verdict:
            self.verdicts.append(Verdict(sentence, verdict, reason, "test"))
        return sentence

    def frame(self, text):
        return self._sentence("frame", text)

    def judgement(self, text, *rests_on):
        claims = tuple(id_ for s in rests_on for id_ in self.sentences[s].claim_ids)
        return self._sentence("judgement", text, claims)

    def _sentence(self, kind, text, claim_ids=(), attribution=""):
        id_ = f"c{len(self.sentences) + 1}"
        self.sentences[id_] = Sentence(id_, kind, text, claim_ids, attribution)
        return id_

    def section(self, title, *blocks):
        ids = [id_ for block in blocks for ids in (block.sentence_ids, *block.rows) for id_ in ids]
        sentences = tuple(self.sentences[id_] for id_ in ids if id_)
        self.sections.append(Section(f"s{len(self.sections) + 1}", title, sentences, blocks))

    def conflict(self, first, second, *, superseded=False, reason="", sub_question="q1"):
        sides = (Side(first.quote, (first,)), Side(second.quote, (second,), superseded=superseded))
        self.conflicts.append(Conflict(f"x{len(self.conflicts) + 1}", sub_question, sides, reason))

    def package(self, version=1, parent=None):
        outline = tuple(OutlineSection(s.id, s.title, "findings") for s in self.sections)
        cards = tuple(source.card for source in self.sources.values())
        content = Content(
            Identity("rec1", "run1", "2026-03-02", digest_of(self.task)),
            Inputs(self.task, self.plan, (self.library,), cards),
            Outputs(
                Outline(self.title, outline, self.left_out),
                Draft(self.title, self.task.report_language, tuple(self.sections)),
            ),
            tuple(self.claims),
            (),
            tuple(self.findings),
            tuple(self.verdicts),
            Unknowns(tuple(self.conflicts), **self.unknowns),
        )
        return seal(content, version, parent)

    def dossier(self, version=1, parent=None):
        package = self.package(version, parent)
        stored = json.loads(msgspec.json.encode(package.content))
        return Dossier(package, stored, rule(package), (), tuple(self.sources.values()))


def signed(dossier, person="editor"):
    """The same, with each open item overridden and the package accepted."""
    digest, time = dossier.package.digest, "2026-03-03T09:30:00+00:00"
    chinese = dossier.package.content.outputs.draft.language == "zh"
    why = "已与原件核对" if chinese else "Compared with the original"
    decisions = [
        Decision(f"d{n}", "override", person, time, digest, why, item.key, item.text)
        for n, item in enumerate(dossier.ruling.open_items, 1)
    ]
    decisions.append(Decision("d0", "accept", person, time, digest, why))
    return replace(dossier, decisions=decisions, ruling=rule(dossier.package, decisions))


def report_from(builder):
    package = builder.package()
    return report_of(package, rule(package), ())


def paragraph(*ids):
    return Layout("paragraph", ids)


def numbered(*ids, title=""):
    return Layout("list", ids, title, numbered=True)


def saying(text, **about):
    """A builder whose report is one quoted sentence."""
    b = Builder()
    b.section("Answer", paragraph(b.claim(b.cite(b.source("a.md", text, **about), text))))
    return b


def everywhere(text, language):
    """An accepted dossier with this text in each place that a user or a source can fill."""
    b = Builder(text, language=language)
    b.library = LibraryScope("lib", text, 1)
    cited = b.cite(b.source(text, text, title=f"{text}.", issuer=text), text, headings=(text,))
    doubted = b.claim(cited, verdict="reject", reason=text, attribution=text)
    rows = ((b.frame(text),), (b.claim(cited),))
    b.section(
        text,
        paragraph(b.frame(text), b.frame(text)),
        paragraph(b.judgement(text, doubted), b.frame(text)),
        numbered(b.frame(text), doubted, title=text),
        Layout("table", rows=rows),
        Layout("placeholder", text=text),
    )
    b.conflict(cited, cited, reason=text)
    b.unknowns = {"shortfalls": (Shortfall("file_unread", text, text),)}
    return signed(b.dossier(), person=text)


def sample(language="en", template="report"):
    """A builder that holds one of everything a report can hold."""
    return {"en": _english, "zh": _chinese}[language](template)


def _english(template):
    questions = (
        "How long is the appeal period?",
        "What does a mooring cost?",
        "Who hears appeals?",
    )
    b = Builder(
        "How are mooring permits appealed, and what do they cost?", *questions, template=template
    )
    period = "A holder may appeal within sixty days of learning of the decision."
    before = "A holder may appeal within thirty days of learning of the decision."
    cases = (
        "An appeal must come before any court action where:\n"
        "(a) a permit was withdrawn on the spot;\n"
        "(b) the harbour office did not answer in time; or\n"
        "(c) a berth was given to another holder."
    )
    count = "The harbour office decided 412 appeals in 2025, a third of them for the holder."
    row, fee, wait = (
        "Berth up to 10 m: $340 a year",
        "A short berth costs $380 a year.",
        "Most appeals took five weeks.",
    )
    law = {"title": "Fenwater Harbour Regulation", "issuer": "Fenwater Council", "official": True}
    new = b.source(
        "harbour_2024.md",
        f"# Rules\n\n{period}\n\n{cases}\n",
        date="2024-09-01",
        number="No. 14/2024",
        **law,
    )
    old = b.source("harbour_2016.md", f"# Rules\n\n{before}\n", date="2016-04", **law)
    review = b.source(
        "review.pdf",
        f"🚢 {count} {wait}",
        title="Harbour review 2025",
        issuer="Fenwater Boat Owners",
        date="2026",
    )
    news = b.source(
        "Harbour news", f"{count}\n{fee}", url="https://news.example/harbour?year=2025&p=2"
    )
    fees = b.source("fees.xlsx", row)
    article = b.cite(new, period, headings=("Part 3 Appeals",), article="Article 20")
    source = "Under the Fenwater Harbour Regulation, Article {}:"
    b.section("Short answer", paragraph(first := b.claim(article, attribution=source.format(20))))
    findings = numbered(
        b.claim(
            b.cite(new, cases, headings=("Part 3 Appeals",), article="Article 23"),
            attribution=source.format(23),
        ),
        b.claim(b.cite(review, count, page=4), b.cite(news, count), standing="confirmed"),
        slow := b.claim(
            b.cite(review, wait, page=7, ocr=True), attribution="According to Harbour review 2025,"
        ),
        b.claim(b.cite(old, before, article="Article 9"), superseded_by=new),
        title=questions[0],
    )
    doubtful = b.claim(
        b.cite(review, wait, page=7),
        text="Every appeal took five weeks.",
        verdict="narrow",
        reason="The source says “most”, not “every”.",
    )
    cell = b.cite(fees, row, sheet="Fees", row=3)
    rows = (
        (b.frame("Berth"), b.frame("Yearly fee")),
        (b.frame("Up to 10 m"), b.claim(cell, text="$340")),
    )
    b.section(
        "Key findings", findings, numbered(doubtful, title=questions[1]), Layout("table", rows=rows)
    )
    advice = b.judgement("Holders should appeal early in the season.", first, slow)
    b.section(
        "Next steps", paragraph(advice), Layout("placeholder", text="say who acts, and by when")
    )
    b.conflict(article, b.cite(old, before, article="Article 9"), superseded=True)
    b.conflict(cell, b.cite(news, fee), reason="$340 against $380", sub_question="q2")
    return _with_gaps(b, "minutes.pdf", "it is protected by a password")


def _chinese(template):
    questions = ("停泊许可的申诉期限是多久？", "泊位费是多少？", "由谁受理申诉？")
    b = Builder("停泊许可如何申诉？费用是多少？", *questions, template=template)
    period = (
        "持证人认为港务决定侵犯其合法权益的，可以自知道该决定之日起六十日内提出申诉；"
        "但是法规规定的期限超过六十日的除外。"
    )
    before = "持证人认为港务决定侵犯其合法权益的，可以自知道该决定之日起三十日内提出申诉。"
    cases = (
        "有下列情形之一的，持证人应当先提出申诉，对申诉决定不服的，可以再依法提起诉讼：\n"
        "（一）对当场作出的撤销许可决定不服；\n（二）认为港务机构未在规定期限内答复；\n（三）对泊位调整决定不服。"
    )
    count = "2025年港务机构共办结申诉412件，其中三分之一支持了持证人的请求。"
    row, fee, wait = (
        "10米以下泊位：每年3400元",
        "小型泊位每年收费3800元。",
        "多数申诉在五周内办结。",
    )
    law = {"title": "汀湾市港口管理条例", "issuer": "汀湾市人民政府", "official": True}
    new = b.source(
        "港口条例_2024.md",
        f"# 条例\n\n{period}\n\n{cases}\n",
        date="2024-09-01",
        number="汀政发〔2024〕14号",
        **law,
    )
    old = b.source("港口条例_2016.md", f"# 条例\n\n{before}\n", date="2016-04", **law)
    review = b.source(
        "年度回顾.pdf",
        f"𠮷{count}{wait}",
        title="2025年港口年度回顾",
        issuer="汀湾船东协会",
        date="2026",
    )
    news = b.source("港口新闻", f"{count}\n{fee}", url="https://news.example/harbour?year=2025&p=2")
    fees = b.source("收费表.xlsx", row)
    article = b.cite(new, period, headings=("第三章 申诉",), article="第二十条")
    source = "根据《汀湾市港口管理条例》第{}条，"
    b.section("简要回答", paragraph(first := b.claim(article, attribution=source.format("二十"))))
    findings = numbered(
        b.claim(
            b.cite(new, cases, headings=("第三章 申诉",), article="第二十三条"),
            attribution=source.format("二十三"),
        ),
        b.claim(b.cite(review, count, page=4), b.cite(news, count), standing="confirmed"),
        slow := b.claim(
            b.cite(review, wait, page=7, ocr=True), attribution="据《2025年港口年度回顾》，"
        ),
        b.claim(b.cite(old, before, article="第九条"), superseded_by=new),
        title=questions[0],
    )
    doubtful = b.claim(
        b.cite(review, wait, page=7),
        text="所有申诉都在五周内办结。",
        verdict="narrow",
        reason="来源说的是“多数”，不是“所有”。",
    )
    cell = b.cite(fees, row, sheet="收费", row=3)
    rows = ((b.frame("泊位"), b.frame("年费")), (b.frame("10米以下"), b.claim(cell, text="3400元")))
    b.section(
        "主要发现", findings, numbered(doubtful, title=questions[1]), Layout("table", rows=rows)
    )
    advice = b.judgement("建议持证人尽早提出申诉。", first, slow)
    b.section("建议动作", paragraph(advice), Layout("placeholder", text="写明责任单位和完成时限"))
    b.conflict(article, b.cite(old, before, article="第九条"), superseded=True)
    b.conflict(cell, b.cite(news, fee), reason="3400元与3800元", sub_question="q2")
    return _with_gaps(b, "会议纪要.pdf", "the file is encrypted with a password")


def _with_gaps(b, name, cause):
    b.left_out = ("k98", "k99")
    b.unknowns = {
        "coverage": (
            Coverage("q1", "answered"),
            Coverage("q2", "thin"),
            Coverage("q3", "unanswered"),
        ),
        "shortfalls": (Shortfall("file_unread", name, cause),),
    }
    return b
