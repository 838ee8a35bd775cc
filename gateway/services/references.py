"""A record's references, in a citation style."""

from typing import Literal

from factdesk.gateway.exports.bibliography import bibtex_of, gbt7714_of
from factdesk.gateway.render.dossier import Dossier

Style = Literal["bibtex", "gbt7714"]


def references_of(dossier: Dossier, style: Style) -> str:
    report = dossier.report
    write = bibtex_of if style == "bibtex" else gbt7714_of
    return write(report, dossier.package.content.inputs.sources)
