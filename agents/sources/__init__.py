"""Outside sources: web search, paper services and knowledge bases.

Each service is a `client.Client` in one file, and a row in `registry.PROVIDERS`.
"""
