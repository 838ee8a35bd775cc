"""Research maps: making, reading, editing and rebuilding them, and diving into a node."""
