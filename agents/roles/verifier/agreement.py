"""Whether another passage says what a claim says."""

from collections import Counter, defaultdict

from factdesk.agents.evidence.conflict_force import opposed
from factdesk.agents.models.client import Models
from factdesk.agents.reading.overlap import dice, likeness, share, telling_tokens, term_set
from factdesk.agents.roles.verifier.independence import independent, relays
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.roles.verifier.scope import same_setting
from factdesk.agents.text.names import names_in
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.quantity_agreement import implies
from factdesk.contracts.language import language_of

OVERLAP = 0.5  # the share of a claim's terms that a passage needs to be put to the model
ENTAILED = 0.8  # a wrong "confirmed" costs more than a missed one
NEARLY_THE_SAME = 0.8  # the likeness of an old provision and its unchanged successor
MOST_HOLDERS = 50  # of one term, so that the cost stays near linear
MOST_LIKELY = 12
MOST_TRIALS = 6  # in one run


async def corroboration(
    claims: list[Passage], passages: list[Passage], models: Models
) -> dict[Passage, Passage]:
    """For each claim that has one, a passage from an independent source that bears it out."""
    found: dict[Passage, Passage] = {}
    trials = 0
    holders = defaultdict(list)
    for passage in passages if len({p.source_id for p in passages}) > 1 else ():
        for term in passage.terms:
            holders[term].append(passage)
    for claim in claims:
        wanted = term_set(claim.text)
        shared = Counter(p for term in sorted(wanted) for p in holders[term][:MOST_HOLDERS])
        likely = [
            p for p, _ in shared.most_common(MOST_LIKELY) if share(wanted, p.terms) >= OVERLAP
        ]
        for other in sorted(likely, key=lambda p: -likeness(claim.text, p.text)):
            if not _could_confirm(other, claim):
                continue
            claimed = _in_their_figures(claim, other)
            if telling_tokens(claimed) != telling_tokens(other.text):
                if _lacks_a_name(other, claim):
                    continue
                trials += 1
                if trials > MOST_TRIALS or not await _entails(other, claimed, models):
                    continue
            found[claim] = other
            break
    return found


def restates(old: Passage, current: Passage) -> bool:
    """Whether a replaced provision says the same as the current one, in nearly the same words."""
    alike = likeness(old.text, current.text) >= NEARLY_THE_SAME
    old_figures = (f for f in old.figures if f.unit != "ordinal")  # articles are renumbered
    kept = all(
        any(f.value == g.value and f.unit == g.unit for g in current.figures) for f in old_figures
    )
    return alike and kept and not _opposite_force(old, current)


def _could_confirm(other: Passage, claim: Passage) -> bool:
    if other.source_id == claim.source_id or other.successor or claim.successor:
        return False
    years = " ".join(f"{year}年" for year in other.said.context.years)
    stated = [*other.figures, *quantities(f"{other.setting}\n{years}")]
    if not all(any(implies(f, figure) for f in stated) for figure in claim.figures):
        return False
    if _opposite_force(claim, other) or not same_setting(claim, other):
        return False
    if relays(other.text, claim.edition) or relays(claim.text, other.edition):
        return False
    return independent(claim.edition, other.edition)


def _lacks_a_name(other: Passage, claim: Passage) -> bool:
    """It cannot bear out a sentence on somebody whom it never names, so no model need read it."""
    if not claim.language == other.language == "en":
        return False
    said = term_set(" ".join((other.title, other.said.preceding, other.text)))
    names = (term_set(name) for name in names_in(claim.text) if not claim.text.startswith(name))
    return any(name and not name & said for name in names)


def _opposite_force(one: Passage, other: Passage) -> bool:
    """Whether a clause of one has, in the clause most like it, 可以 for 应当 or a no for a yes."""
    theirs = [(fact.aspect, fact.force) for fact in other.said.facts if fact.force]
    for fact in one.said.facts if theirs else ():
        aspect, force = max(theirs, key=lambda each: dice(each[0], fact.aspect))
        if fact.force and dice(aspect, fact.aspect) >= OVERLAP and opposed(fact.force, force):
            return True
    return False


def _in_their_figures(claim: Passage, other: Passage) -> str:
    """The rules know that 3.5亿 is 35000万, and the model does not."""
    text = claim.text
    for figure in reversed(claim.figures if claim.language == other.language else []):
        equal = (f for f in other.figures if (f.value, f.unit) == (figure.value, figure.unit))
        if theirs := next(equal, None):
            text = text[: figure.start] + other.text[slice(*theirs.span)] + text[figure.end :]
    return text


async def _entails(other: Passage, claimed: str, models: Models) -> bool:
    use = "entail_en" if language_of(claimed) == other.language == "en" else "entail_multi"
    premise = "\n".join(filter(None, (other.title, other.said.preceding, other.text)))
    (said,) = await models.entail(use, [(premise, claimed)])
    return said.entails >= ENTAILED
