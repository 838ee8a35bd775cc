"""Work items that belong to no run: a map's build, a deep dive, and a stretch of a story review."""

from typing import Self

from factdesk.contracts import errors
from factdesk.contracts.failures import StoredFailure
from factdesk.contracts.maps.model import Dive, Recipe
from factdesk.contracts.values import Language, Value
from factdesk.contracts.work import Tagged

# What a caller is told at once. Any other error fails the attempt, which is made again.
REFUSALS = (errors.BadInput, errors.NotFound, errors.WrongState, errors.TryLater)


class NewMap(Value, frozen=True):
    """A map that is stored only if its first build succeeds."""

    owner_id: str
    title: str
    language: Language
    recipe: Recipe


class MapRequest(Tagged, frozen=True):
    map_id: str  # a record's map has the record's id
    thorough: bool = False  # the paper services and the language model are asked
    new: NewMap | None = None


class Refusal(Value, frozen=True):
    """An error on its way from an actor to the caller who waits in another process."""

    kind: str
    code: str
    message: StoredFailure

    @classmethod
    def of(cls, error: errors.FactdeskError) -> Self:
        kind = next(kind for kind in REFUSALS if isinstance(error, kind))
        return cls(kind.__name__, error.code, error.failure)

    def as_error(self) -> errors.FactdeskError:
        kind = next(kind for kind in REFUSALS if kind.__name__ == self.kind)
        return kind(self.message, code=self.code)


class MapBuilt(Tagged, frozen=True):
    refusal: Refusal | None = None


class DiveRequest(Tagged, frozen=True):
    map_id: str
    node_id: str
    user_id: str  # whose alias table is used
    year: int | None = None  # this and `aliases` help this one search
    aliases: tuple[str, ...] = ()


class Dived(Tagged, frozen=True):
    """The caller puts the dive on the map, as the edit of the user who asked."""

    dive: Dive | None = None
    refusal: Refusal | None = None


class StoryRequest(Tagged, frozen=True):
    review_id: str
    user_id: str


class StoryRead(Tagged, frozen=True):
    """Its findings are stored already, batch by batch."""

    finished: bool  # if not, another item goes on from the last batch
    error: StoredFailure = ""  # why the review has failed
