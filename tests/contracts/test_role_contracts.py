import pytest
from msgspec.structs import replace

from factdesk.contracts import work
from factdesk.contracts.claims import Candidate
from factdesk.contracts.draft import Outline, OutlineSection
from factdesk.contracts.errors import ContractBreach
from factdesk.contracts.orders import Brief, Directed, SuperviseRequest
from factdesk.contracts.roles import enforce
from tests.contracts.packages import (
    CARD,
    CITATION,
    CLAIM,
    PLAN,
    SECTION,
    SENTENCE,
    SOUND,
    TASK,
    TEXT,
    faulted,
)

CANDIDATE = Candidate("c1", "q1", TEXT, (CITATION,), 0.9)
VERIFIED = work.Verified((CLAIM,), (), ())
DRAFT = SOUND.outputs.draft
PART = OutlineSection("s1", "Answer", "answer", ("c1",))
SEARCH = work.SearchRequest(TASK, PLAN.sub_questions[0])
VERIFY = work.VerifyRequest(TASK, PLAN, (CANDIDATE,), (CARD,))
OUTLINE = work.OutlineRequest(TASK, PLAN, VERIFIED, (CARD,))
WRITE = work.WriteRequest(TASK, PLAN, PART, (CLAIM,), (), (CARD,))
FINDINGS = faulted(SOUND).findings
REVIEW = work.ReviewRequest(TASK, PLAN, Outline("", ()), DRAFT, VERIFIED, (CARD,), FINDINGS)
CHECK = work.CheckRequest(DRAFT, (CLAIM,), (CARD,), "2025-01-01")
SUPERVISE = SuperviseRequest(Brief("r", "r", "research", TASK, PLAN, "", 2), (), frozenset())


def claims(**changes):
    return replace(VERIFIED, claims=(replace(CLAIM, **changes),))


def written(**changes):
    return work.Written(replace(SECTION, sentences=(replace(SENTENCE, **changes),)))


def outlined(*claim_ids):
    return work.Outlined(Outline("", (replace(PART, claim_ids=claim_ids),)))


def checked(sentence_id):
    return work.Checked((replace(SOUND.verdicts[0], sentence_id=sentence_id),))


FOUND = work.Found((CANDIDATE,), (CARD,))
ELSEWHERE = (replace(CITATION, start=100, end=130),)
CLOSED = work.Reviewed(faulted(SOUND, closed=True).findings)


@pytest.mark.parametrize(
    ("role", "request_", "good", "bad", "cause"),
    [
        ("searcher", SEARCH, FOUND, replace(FOUND, sources=()), "no card"),
        ("verifier", VERIFY, VERIFIED, claims(standing="confirmed"), "by one document"),
        ("verifier", VERIFY, VERIFIED, claims(citations=ELSEWHERE), "no search found"),
        ("planner", OUTLINE, outlined("c1"), outlined("c9"), "unverified claims: c9"),
        ("writer", WRITE, written(), written(claim_ids=("c9",)), "not given: c9"),
        ("writer", WRITE, written(), written(claim_ids=()), "cites nothing"),
        ("writer", WRITE, written(), CLOSED, "may not produce Reviewed"),
        ("reviewer", REVIEW, CLOSED, written(), "may not produce Written"),
        ("reviewer", REVIEW, CLOSED, work.Reviewed(()), "dropped unclosed"),
        ("fact_checker", CHECK, checked(SENTENCE.id), checked("other"), "unknown sentences"),
        ("supervisor", SUPERVISE, Directed(), Directed(content=SOUND), "that no role made"),
    ],
)
def test_an_output_beyond_the_role_is_refused(role, request_, good, bad, cause):
    enforce(role, request_, good)
    with pytest.raises(ContractBreach, match=cause):
        enforce(role, request_, bad)


def test_a_role_cannot_take_anothers_work():
    with pytest.raises(ContractBreach, match="may not take"):
        enforce("writer", CHECK, checked(SENTENCE.id))
