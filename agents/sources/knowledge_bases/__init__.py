"""Dify, RAGFlow and FastGPT. Their keys can also write, so each has one call here: retrieval."""
