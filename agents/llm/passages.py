"""A verified passage as a model sees it: its words, and what its document supplies."""

from factdesk.contracts.claims import Candidate, Claim
from factdesk.contracts.sources import SourceCard

LONGEST_LABEL = 120  # characters of a title or a heading


def described(claim: Claim | Candidate, card: SourceCard) -> dict[str, str]:
    """Without its document's date, which a model would take for that of its figures."""
    context, locator, change = claim.context, claim.citations[0].locator, claim.amendment
    path = (card.title, card.about.issuer, *(context.headings or locator.headings), locator.article)
    fields = {
        "text": claim.text,
        "is": "program code" if context.is_code else "calculated" if claim.program else "",
        "from": " › ".join(dict.fromkeys(label[:LONGEST_LABEL] for label in path if label)),
        "about": context.subject,
        "speaker": context.speaker,
        "years": ", ".join(map(str, context.years)),
        "mood": context.mood,
        "follows": context.lead * (context.mood in ("", "rule") and context.lead not in claim.text),
        "unit": context.unit,
        "change": change.kind if change else "",
        "old_wording": " ".join(c.quote for c in change.old) if change and change.new else "",
        "old_article": change.old[0].locator.article
        if change and change.old and change.new
        else "",
    }
    return {name: value for name, value in fields.items() if value}
