"""Which model serves which use."""

from msgspec.structs import replace

from factdesk.agents.settings import Settings
from factdesk.agents.tools.models.for_checking import CHECKING_MODELS
from factdesk.agents.tools.models.for_conflicts import CONFLICT_MODELS
from factdesk.agents.tools.models.for_search import SEARCH_MODELS
from factdesk.agents.tools.models.spec import ModelSpec
from factdesk.contracts.errors import BadInput

DEFAULTS = SEARCH_MODELS | CHECKING_MODELS | CONFLICT_MODELS


def catalogue(settings: Settings) -> dict[str, ModelSpec]:
    """The defaults, with the names that the `models` setting replaces."""
    if unknown := sorted(settings.models.keys() - DEFAULTS.keys()):
        raise BadInput(
            f"setting models.{unknown[0]}: the uses are {', '.join(DEFAULTS)}", code="bad_setting"
        )
    return {
        use: replace(spec, name=settings.models.get(use, spec.name))
        for use, spec in DEFAULTS.items()
    }
