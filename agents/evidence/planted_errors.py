"""False sentences that are made of a passage, to find out whether a reader is really reading."""

import random
import re
from collections.abc import Sequence

from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.quantity_agreement import agree
from factdesk.agents.text.sentences import sentences
from factdesk.agents.text.years import is_measure
from factdesk.contracts.language import language_of

LONGEST_PLANT = 300  # characters

_INVENTED = {
    "zh": (
        "并因此获得国际大奖",
        "为此三名负责人被免职",
        "相关费用由一家外国银行承担",
        "此举遭到工会起诉",
    ),
    "en": (
        "and this won an international prize",
        "which led two directors to resign",
        "with a foreign bank paying the costs",
        "and a trade union sued over it",
    ),
}


def planted(passages: Sequence[str], chance: random.Random) -> str:
    """One of their sentences, with another figure or with a detail that they do not have."""
    said = min(sentences(passages[0]) or [""], key=lambda each: abs(len(each) - LONGEST_PLANT / 3))
    said = said[:LONGEST_PLANT]
    altered = _with_other_figure(said, " ".join(passages)) if chance.random() < 0.5 else ""
    if altered:
        return altered
    chinese = language_of(said) == "zh"
    detail = chance.choice(_INVENTED["zh" if chinese else "en"])
    return said.rstrip("。.；;，, ") + (f"，{detail}。" if chinese else f", {detail}.")


def contradiction_of(passage: str) -> str:
    """What cannot be true if the passage is."""
    denial = "以下说法不属实：" if language_of(passage) == "zh" else "The following is untrue: "
    return _with_other_figure(passage, passage) or denial + passage


def _with_other_figure(said: str, passages: str) -> str:
    """Only an exact one: "more than 30" follows from "more than 90"."""
    given = quantities(passages)
    for figure in quantities(said):
        digits = re.compile(r"[1-9]\d*").search(said, *figure.span)
        if digits and is_measure(figure) and figure.bound == "exact" and figure.unit != "time":
            altered = f"{said[: digits.start()]}{int(digits[0]) * 2 + 1}{said[digits.end() :]}"
            if any(not any(agree(new, old) for old in given) for new in quantities(altered)):
                return altered
    return ""
