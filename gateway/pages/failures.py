"""Why a run or a review failed, for its reader. The cause is stored once, in English."""

import re

from factdesk.contracts.phrases import Phrases
from factdesk.store.purge.erasing import STOPPED

_OF_A_ROLE = re.compile(r"(\w+) (?:failed|will try again|\()")


def failure_in(t: Phrases, error: str) -> str:
    """In Chinese, the step that failed. The exception is for the log."""
    if t.language == "en":
        return error
    if error == STOPPED:
        return t("errors.run.purged")
    if (found := _OF_A_ROLE.match(error)) and t.has(role := f"common.agent.{found[1]}"):
        return t("errors.run.failed" if "failed" in found[0] else "errors.run.again", role=t(role))
    return t("errors.run.other")
