"""One version of a record, with all that a page or an export is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from factdesk.contracts.decisions import Decision
from factdesk.contracts.gate import Ruling
from factdesk.contracts.package import Content, Package
from factdesk.contracts.report import Report
from factdesk.contracts.settlements import as_decided, marked
from factdesk.contracts.sources import Source
from factdesk.gateway.render.clean_copy import CleanCopy
from factdesk.gateway.render.figures import SourceFigure
from factdesk.gateway.render.layout import Layout
from factdesk.gateway.render.report import report_of


@dataclass(frozen=True)
class Dossier:
    package: Package
    stored_content: Mapping[str, object]  # the package's content as the JSON it was stored as
    ruling: Ruling
    decisions: Sequence[Decision]
    sources: Sequence[Source]  # each of the package's; only the bundle reads them
    outdated: frozenset[str] = frozenset()  # the ids of those that have changed since
    figures: Sequence[SourceFigure] = ()  # none unless they were asked for
    clean: bool = False  # Word and Markdown then give a clean copy

    @cached_property
    def report(self) -> Report:
        return report_of(self.package, self.ruling, self.decisions)

    @cached_property
    def layout(self) -> Layout:
        return (CleanCopy if self.clean else Layout)(self.report, self.figures)

    @property
    def to_revise(self) -> Content:
        """What a decision, a rerun or a refresh starts from."""
        return marked(as_decided(self.package, self.decisions), self.decisions)
