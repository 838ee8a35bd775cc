"""The Writer with a language model. A weak or lying one may make it plainer, never falser."""
