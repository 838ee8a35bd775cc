"""Reading a map out of sources, papers and checked claims; and matching a node to its paper."""
