"""The FactChecker reads the stored sources and gives each sentence a verdict."""
