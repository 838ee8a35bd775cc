"""Live progress on standard error: a spinner on a terminal, plain lines anywhere else."""

from typing import Self

import msgspec
from rich.console import Console
from rich.text import Text

from factdesk.contracts.events import Event, HandoffEvent, PlanEvent, SourceEvent, StatusEvent
from factdesk.contracts.values import one_line
from factdesk.store.events import StoredEvent

_STEPS = {
    "plan": "Planning",
    "search": "Searching",
    "verify": "Cross-checking",
    "outline": "Outlining",
    "write": "Writing",
    "check": "Reviewing and fact-checking",
}
_EVENT = msgspec.json.Decoder(Event)


class Progress:
    def __init__(self) -> None:
        self._console = Console(stderr=True, soft_wrap=True)
        self._spinner = self._console.status("")
        self._doing = ""
        self._said: set[str] = set()

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._spinner.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._console.is_terminal:
            self._spinner.stop()

    def doing(self, what: str) -> None:
        if what != self._doing and not self._console.is_terminal:
            self._console.print(Text(what))
        self._doing = what
        self._spinner.update(Text(what))

    def detail(self, text: str) -> None:
        self._spinner.update(Text(f"{self._doing}: {text}"))

    def advance(self, text: str, done: float) -> None:
        """Where there is no spinner, a line at each tenth of the way."""
        self.detail(text)
        if not self._console.is_terminal:
            self._once(f"{self._doing} {int(10 * done)}", text)

    def tell(self, stored: StoredEvent) -> None:
        match _EVENT.decode(stored.data):
            case HandoffEvent(state="queued", step=step) if step in _STEPS:
                self.doing(_STEPS[step])
            case PlanEvent(done=done, total=total, sub_questions=parts) if total > 1:
                # One event may tell of several parts, and each has a number of its own.
                new = [p for p in parts if p.state == "searched" and p.id not in self._said]
                for number, part in enumerate(new, done - len(new) + 1):
                    self._once(part.id, f"  {number} of {total}  {part.text}")
            case SourceEvent(name=name, error=str(error), partly_read=True):
                self._once(name, f"  read {name} without {error}")
            case SourceEvent(name=name, error=str(error)):
                self._once(name, f"  could not use {name}: {error}")
            case StatusEvent(message=message) if message:
                self._once(message, f"  {message}")

    def _once(self, key: str, line: str) -> None:
        if key not in self._said:
            self._said.add(key)
            self._console.print(Text("  " + one_line(line)))
