"""A comparison as Markdown, in the report's language."""

from collections.abc import Iterator

from factdesk.contracts.templates import Words
from factdesk.gateway.exports.markdown import escape
from factdesk.gateway.exports.wording import Wording, unwrap
from factdesk.gateway.services.changes import Change, Comparison, Edition, Stated

_WORDS = {
    "title": Words("版本对比", "What changed"),
    "edition": Words("{record} 修订 {version}", "{record}, revision {version}"),
    "unchanged": Words("未变", "Unchanged"),
    "added": Words("新增", "Added"),
    "dropped": Words("删除", "Dropped"),
    "reworded": Words("措辞变化", "Reworded"),
    "standing_changed": Words("证据状态变化", "Standing changed"),
    "source_changed": Words("来源变化", "Source changed"),
    "verdict_changed": Words("核查结论变化", "Verdict changed"),
    "figures_differ": Words("数字不同", "The figures differ"),
    "before": Words("原文", "Before"),
    "source": Words("来源", "Source"),
    "no_source": Words("无", "none"),
    "verdict_supported": Words("获得来源支持", "Supported"),
}


def markdown_of_changes(comparison: Comparison) -> str:
    say = _Telling(comparison.language)
    counts: list[tuple[str, int]] = [(kind, n) for kind, n in comparison.counts.items() if n]
    counts.append(("unchanged", comparison.unchanged))
    paragraphs = [
        f"# {say.labelled('title', comparison.title)}",
        f"{say.edition(comparison.before)} → {say.edition(comparison.after)}",
        " · ".join(say.labelled(kind, str(count)) for kind, count in counts),
        *("\n".join(say.change(change)) for change in comparison.changes),
    ]
    return "\n\n".join(paragraphs) + "\n"


class _Telling(Wording):
    def word(self, key: str) -> str:
        return _WORDS[key].of(self.language) if key in _WORDS else self(key)

    def labelled(self, key: str, text: str) -> str:
        return self.join("colon", [self.word(key), escape(unwrap(text))])

    def edition(self, edition: Edition) -> str:
        named = self.word("edition").format(record=edition.record_id, version=edition.version)
        return self.aside(named, edition.digest[:12])

    def change(self, change: Change) -> Iterator[str]:
        before, after = change.before, change.after
        claim = after or before
        assert claim is not None
        marks = (*change.kinds, *(("figures_differ",) if change.figures_differ else ()))
        marks += ("judgement",) * (claim.kind == "judgement")
        yield f"- **{' · '.join(map(self.word, marks))}** {escape(unwrap(claim.text))}"
        if before and after:
            moved = {
                "standing_changed": self.standing,
                "source_changed": self.sources,
                "verdict_changed": self.verdict,
            }
            if "reworded" in change.kinds:
                yield f"  - {self.labelled('before', before.text)}"
            for kind, describe in moved.items():
                if kind in change.kinds:
                    yield f"  - {self.labelled(kind, f'{describe(before)} → {describe(after)}')}"
        if "source_changed" not in change.kinds:
            yield f"  - {self.labelled('source', self.sources(claim))}"

    def standing(self, stated: Stated) -> str:
        if stated.kind == "judgement":
            return self("judgement")
        basis = self.word(f"basis_{stated.basis}" if stated.basis else "no_source")
        also_confirmed = stated.standing == "confirmed" and stated.basis != "confirmed"
        return self.aside(basis, self("basis_confirmed") if also_confirmed else "")

    def verdict(self, stated: Stated) -> str:
        return self.word(f"verdict_{stated.verdict}")

    def sources(self, stated: Stated) -> str:
        names = (self.aside(s.name, self("version", number=s.version)) for s in stated.sources)
        return self.join("comma", names) or self.word("no_source")
