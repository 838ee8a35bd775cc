"""Why a model gave no usable reply. A wrong key or model name is `SetupNeeded` instead."""

from factdesk.contracts.claims import Setback
from factdesk.contracts.errors import TryLater


class ModelFailed(TryLater):
    """The step goes on without the model. The message never holds the key."""

    code = "model_failed"

    def __init__(self, setback: Setback, message: str) -> None:
        super().__init__(message)
        self.setback: Setback = setback


class TransientError(ModelFailed):
    """The same call may work after a wait."""

    def __init__(self, setback: Setback, message: str, wait: float | None = None) -> None:
        super().__init__(setback, message)
        self.wait = wait  # the seconds that the server asked for


class RateLimited(TransientError):
    """Limits are counted by the minute, so this is worth a longer wait."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__("busy", message, wait)


class RequestRefused(ModelFailed):
    """The server refuses something in the request, and may take it in another form."""

    def __init__(self, message: str) -> None:
        super().__init__("refused", message)


class Withheld(ModelFailed):
    """The prompt holds what may not go to a remote model, so nothing was sent."""

    def __init__(self, message: str) -> None:
        super().__init__("withheld", message)


class PromptTooLong(ModelFailed):
    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__("context", message)
        self.window = window  # in tokens, where the server tells it


class BadReply(ModelFailed):
    """The message is told to the model when it is asked again."""

    def __init__(self, message: str, setback: Setback = "bad_reply") -> None:
        super().__init__(setback, message)
