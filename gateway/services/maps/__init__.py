"""Research maps: making, reading, editing and rebuilding them, and diving into a node."""

from factdesk.gateway.services.maps.aliases import Aliases
from factdesk.gateway.services.maps.maps import Maps

__all__ = ["Aliases", "Maps"]
