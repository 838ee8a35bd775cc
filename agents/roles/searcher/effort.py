"""How much one search may spend, and how much it may say."""

from dataclasses import dataclass

from factdesk.contracts.work import SearchRequest


@dataclass(frozen=True)
class Effort:
    width: int  # statements that the reranker reads
    chains: int  # chains whose last passage it reads
    few: int  # statements quoted for a question of fact
    most: int  # statements quoted for a question with many answers
    margin: float  # how far behind the best score a statement may be, and still be quoted


QUICK = Effort(width=24, chains=14, few=4, most=6, margin=2.5)
QUICK_PART = Effort(
    width=16, chains=8, few=3, most=4, margin=2.5
)  # the parts of a question share a run
DEEP = Effort(width=40, chains=20, few=5, most=14, margin=3.2)
AGAIN = Effort(width=80, chains=30, few=6, most=20, margin=4.0)


def effort_for(request: SearchRequest) -> Effort:
    if request.effort:
        return AGAIN
    if request.task.mode == "deep":
        return DEEP
    is_whole = request.sub_question.text.split() == request.task.question.split()
    return QUICK if is_whole else QUICK_PART
