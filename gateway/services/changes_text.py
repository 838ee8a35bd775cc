"""A comparison as Markdown, in the report's language."""

from collections.abc import Iterator

from factdesk.contracts.phrases import Phrases
from factdesk.gateway.exports.markdown import escape
from factdesk.gateway.render.text import unwrap
from factdesk.gateway.services.changes import Change, Comparison, Edition, Stated


def markdown_of_changes(comparison: Comparison) -> str:
    say = _ChangePhrases("report", comparison.language)
    counts: list[tuple[str, int]] = [(kind, n) for kind, n in comparison.counts.items() if n]
    counts.append(("unchanged", comparison.unchanged))
    paragraphs = [
        f"# {say.labelled('title', comparison.title)}",
        f"{say.edition(comparison.before)} → {say.edition(comparison.after)}",
        " · ".join(say.labelled(kind, str(count)) for kind, count in counts),
        *("\n".join(say.change(change)) for change in comparison.changes),
    ]
    return "\n\n".join(paragraphs) + "\n"


class _ChangePhrases(Phrases):
    def word(self, key: str) -> str:
        return self(f"compared.{key}" if self.has(f"compared.{key}") else key)

    def labelled(self, key: str, text: str) -> str:
        return self.join("colon", [self.word(key), escape(unwrap(text))])

    def edition(self, edition: Edition) -> str:
        named = self("compared.edition", record=edition.record_id, version=edition.version)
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
