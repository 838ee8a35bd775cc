"""The search index: keyword postings and vectors, kept apart for each library."""
