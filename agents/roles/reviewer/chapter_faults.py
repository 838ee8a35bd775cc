"""The ways to break a chapter contract. The Writer removes what `out_of_scope` names."""

from factdesk.agents.roles.reviewer.faults import Fault
from factdesk.contracts.templates import Words

_REMOVE = Words("删去这句话。", "Remove the sentence.")
_ADD_EVIDENCE = Words(
    "补充有关的来源，放宽篇幅，或修改章节约定。",
    "Add a source on it, allow more words, or change the contract.",
)
_WRONG_TERM = Words(
    "“{text}”用了“{avoided}”，本书约定的术语是“{use}”。",
    "“{text}” says “{avoided}”; the book's term is “{use}”.",
)

GOAL_NOT_MET = Fault(
    "chapter_goal",
    "evidence",
    "should_fix",
    Words(
        "正文没有内容支撑学习目标“{promise}”。", "Nothing in the draft serves the goal “{promise}”."
    ),
    _ADD_EVIDENCE,
)
SCOPE_NOT_COVERED = Fault(
    "chapter_scope",
    "evidence",
    "should_fix",
    Words(
        "“{promise}”属于本章范围，但正文没有涉及。", "“{promise}” is in scope, but is not covered."
    ),
    _ADD_EVIDENCE,
)
BEYOND_SCOPE = Fault(
    "chapter_scope",
    "wording",
    "should_fix",
    Words(
        "“{text}”与本章的范围和学习目标都看不出联系。",
        "“{text}” has no visible link to the chapter's scope or goals.",
    ),
    Words("删去这句话，或扩大本章范围。", "Remove it, or widen the scope."),
)
EXCLUDED_SUBJECT = Fault(
    "out_of_scope",
    "wording",
    "must_fix",
    Words(
        "“{text}”讲的是“{subject}”，本章约定不讲这一内容。",
        "“{text}” is about “{subject}”, which the contract excludes.",
    ),
    _REMOVE,
)
TOUCHES_EXCLUDED = Fault(
    "chapter_boundary",
    "wording",
    "should_fix",
    Words(
        "“{text}”涉及“{subject}”，本章约定不讲这一内容。",
        "“{text}” touches on “{subject}”, which the contract excludes.",
    ),
    Words("只保留属于本章的部分。", "Keep only the part that belongs here."),
)
NEIGHBOURS_SUBJECT = Fault(
    "out_of_scope",
    "wording",
    "must_fix",
    Words(
        "“{text}”讲的是“{subject}”，这一内容属于“{neighbour}”。",
        "“{text}” is about “{subject}”, which belongs to “{neighbour}”.",
    ),
    Words("删去这句话，留给“{neighbour}”。", "Remove it, and leave it to “{neighbour}”."),
)
TOUCHES_NEIGHBOUR = Fault(
    "chapter_boundary",
    "wording",
    "should_fix",
    Words(
        "“{text}”涉及“{subject}”，这一内容属于“{neighbour}”。",
        "“{text}” touches on “{subject}”, which belongs to “{neighbour}”.",
    ),
    Words(
        "只保留属于本章的部分，并指向“{neighbour}”。",
        "Keep only the part that belongs here, and point to “{neighbour}”.",
    ),
)
WRONG_TERM = Fault(
    "chapter_term", "wording", "must_fix", _WRONG_TERM, Words("改用“{use}”。", "Say “{use}”.")
)
TERM_IN_QUOTE = Fault(
    "chapter_term",
    "wording",
    "should_fix",
    _WRONG_TERM,
    Words(
        "引文不能改动：向读者说明它指“{use}”，或用自己的话转述。",
        "A quote cannot be changed: tell the reader that it means “{use}”, or paraphrase it.",
    ),
)
LOW_GRADE = Fault(
    "out_of_scope",
    "wording",
    "must_fix",
    Words(
        "“{text}”出自 {grade} 级来源“{source}”，本章只用 {lowest} 级及以上的来源。",
        "“{text}” rests on “{source}”, of grade {grade}; the chapter needs {lowest} or better.",
    ),
    _REMOVE,
)
SECONDARY_SOURCE = Fault(
    "out_of_scope",
    "wording",
    "must_fix",
    Words(
        "“{text}”出自二手来源“{source}”，本章只用一手来源。",
        "“{text}” rests on the secondary source “{source}”; the chapter takes only primary ones.",
    ),
    _REMOVE,
)
NOT_KNOWN_PRIMARY = Fault(
    "chapter_source",
    "evidence",
    "should_fix",
    Words(
        "本章只用一手来源，而“{text}”的来源“{source}”没有标明是否为一手。",
        "The chapter takes only primary sources, and “{source}”, behind “{text}”, has no rank.",
    ),
    Words("在来源的使用规则中标明一手或二手。", "Set `rank` in the source's policy."),
)
