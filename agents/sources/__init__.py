"""The web, papers and knowledge bases."""
