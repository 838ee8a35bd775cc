"""Research maps: their three views, and the rules for editing and rebuilding them."""
