"""The client for OpenAI-compatible language models, and the prompts that roles send through it."""
