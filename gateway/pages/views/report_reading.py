"""One version of a record, read once for a page."""

from dataclasses import dataclass

from factdesk.contracts.decisions import PACKAGE_ACTIONS, Decision
from factdesk.contracts.gate import OpenItem
from factdesk.contracts.package import Content
from factdesk.contracts.people import User
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.render.layout import Layout
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.listing import MAX_PAGE, Listing
from factdesk.store.listing import Filters
from factdesk.store.records import Record


@dataclass(frozen=True)
class Reading:
    dossier: Dossier
    layout: Layout
    is_current: bool
    is_being_checked: bool

    @property
    def content(self) -> Content:
        return self.dossier.package.content

    @property
    def figures_at(self) -> str:
        record_id, version = self.content.identity.record_id, self.dossier.package.version
        return f"/research/{record_id}/figures/{{id}}?version={version}"

    @property
    def open_items(self) -> list[OpenItem]:
        """Without those that the check under way is about to answer."""
        items = self.dossier.ruling.open_items
        return [i for i in items if not (self.is_being_checked and i.kind == "check_missing")]

    @property
    def last_word(self) -> Decision | None:
        """An acceptance, return or deferral of this very version, if nothing came after it."""
        digest = self.dossier.package.digest
        last = next((d for d in self.dossier.decisions[::-1] if d.package_digest == digest), None)
        return last if last and last.action in PACKAGE_ACTIONS else None


async def read(
    desk: Desk,
    user: User,
    record: Record,
    version: int | None = None,
    *,
    with_figures: bool = False,
) -> Reading:
    # By number, so that the page's text and its record agree even if a run ends in between.
    dossier = await desk.reports.dossier(user, record.id, version or record.package_version)
    is_current = dossier.package.version == record.package_version
    unreviewed = "review" in dossier.package.content.unknowns.failed_checks
    checking = is_current and unreviewed and record.status == "running"
    dossier = await desk.figures.add_to(dossier) if with_figures else dossier
    return Reading(
        dossier, Layout(dossier.report, dossier.figures, checking=checking), is_current, checking
    )


async def family_of(desk: Desk, user: User, record: Record) -> list[Record]:
    """The record, and those regenerated from the same root, oldest first."""
    filters = Filters(root_record_id=record.root_record_id, archived=None)
    found, _ = await Listing(desk.db).page(user, MAX_PAGE, filters=filters)
    others = [each for each in found if each.id != record.id]
    return sorted([record, *others], key=lambda each: each.version_no)
