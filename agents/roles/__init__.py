"""One package for each role. No role imports another, or the bus."""
