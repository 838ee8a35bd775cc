"""A record as a file."""

import asyncio
from dataclasses import replace

from factdesk.contracts.people import User
from factdesk.gateway.exports.formats import FORMATS, export, require_clean_copy
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.services.desk import Desk


async def dossier_for(
    desk: Desk,
    user: User,
    record_id: str,
    *formats: str,
    version: int | None = None,
    clean: bool = False,
) -> Dossier:
    """Returns the dossier with all that these formats hold."""
    for name in formats if clean else ():
        require_clean_copy(name)
    rows = [FORMATS[name] for name in formats]
    with_sources = any(row.has_sources for row in rows)
    dossier = await desk.reports.dossier(user, record_id, version, with_sources=with_sources)
    return await with_figures_for(desk, replace(dossier, clean=clean), *formats)


async def with_figures_for(desk: Desk, dossier: Dossier, *formats: str) -> Dossier:
    has_figures = any(FORMATS[name].has_figures for name in formats)
    return await desk.figures.add_to(dossier) if has_figures else dossier


async def exported(format: str, dossier: Dossier) -> bytes:
    return await asyncio.to_thread(export, format, dossier)
