"""A record's references, in a citation style."""

from typing import Literal

from factdesk.gateway.exports.bibliography import bibtex_of, gbt7714_of
from factdesk.gateway.exports.formats import Dossier
from factdesk.gateway.exports.report import report_of

Style = Literal["bibtex", "gbt7714"]


def references_of(dossier: Dossier, style: Style) -> str:
    report = report_of(dossier.package, dossier.ruling, dossier.decisions)
    write = bibtex_of if style == "bibtex" else gbt7714_of
    return write(report, dossier.package.content.inputs.sources)
