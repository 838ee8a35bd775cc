"""Whose words a quote is. Written by code from the source's card, never by a model."""

from pathlib import PurePosixPath

from factdesk.contracts.claims import Claim
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import Language


def attribution(claim: Claim, card: SourceCard, language: Language, *, always: bool = False) -> str:
    if claim.standing == "confirmed" and not (card.about.official or claim.superseded_by or always):
        return ""
    title = card.about.title.removeprefix("中华人民共和国") or PurePosixPath(card.name).stem
    article = claim.citations[0].locator.article
    edition = card.about.version or card.about.date[:4]
    if language == "zh":
        old = "已被取代的" if claim.superseded_by else ""
        edition = f"（{edition}）" if edition else ""
        return f"{'根据' if card.about.official else '据'}{old}《{title}》{edition}{article}"
    old = "the superseded " if claim.superseded_by else ""
    return f"According to {old}“{title}”" + (f" ({edition})" if edition else "")
