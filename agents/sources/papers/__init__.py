"""arXiv, Semantic Scholar and OpenAlex."""
