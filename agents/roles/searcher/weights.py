"""How much each signal counts. A score is a log of odds: one point ahead is e times as likely.

They are rounded from a listwise logistic fit; docs/finding.md has the method.
"""

# Which statements the reranker gets to read.
SHORTLIST = {
    "passage": 2.7,  # BM25 of its passage, against the best
    "words": 6.0,  # the share of the question's terms that it holds
    "meaning": 8.0,  # the cosine of the two embeddings
    "kind": 2.2,  # it holds a date, a duration or a number, where one is asked for
    "context": 3.0,  # BM25 of its passage for the other parts of the user's question
    "fit": 2.0,  # its document is the place or the law that was named
    "named": 1.0,  # how rare the question's rarest name in its passage is
    "titled": 1.0,  # how like a name in the question its title is
}

# Which of those answers.
DIRECT = {
    "logit": 0.5,  # the reranker's
    "passage": 2.5,
    "words": 1.5,
    "meaning": 3.0,
    "kind": 1.4,
    "context": 2.5,
    "opening": 0.3,  # it opens its passage
    "named": 1.0,
    "titled": 0.5,
}

# Whether that statement answers at all, for each reranker. Below 0 the report says nothing.
EVIDENCE_ENGLISH = {
    "base": 1.0,
    "logit": 1.0,
    "covered": 10.0,  # the share of the question's terms in its passage
    "titled": 2.0,
    "unseen": -6.0,  # the share of the question's terms that the whole library lacks
    "nameless": -4.0,  # the question has names, and its passage has none of them
}
EVIDENCE_MULTILINGUAL = {
    "base": -5.3,
    "logit": 0.5,
    "covered": 1.0,
    "words": 2.0,
    "meaning": 10.0,
    "titled": 2.5,
    "nameless": -1.0,
    "context": 1.0,
    "foreign": 1.5,  # makes up for the shared words that another language cannot have
    "steered": 0.7,  # the library has the place, year or law that was named
}

# Which chains of passages are followed.
CHAIN = {
    "start_logit": 0.25,
    "start_titled": 1.0,
    "start_named": 2.6,
    "start_rarest": 1.2,  # the first passage has the rarest of the question's names
    "start_covered": 1.5,  # the share of the question's terms in the first passage
    "rarity": 3.7,  # of the name that leads to the last passage
    "titled": 2.7,  # how like that name the last passage's title is
    "bearing": 0.6,  # how well the statement with that name matches the question
    "back": 0.3,  # that name is the title of the passage before
    "gain": 13.0,  # BM25 of the last passage for the rest of the question
    "meaning": 3.3,
    "asked_named": 1.0,  # it has a name from the rest of the question
    "asked_titled": 2.0,
    "third": -1.6,  # there are three passages
    "middle_rarity": 0.5,
    "middle_titled": 1.0,
    "middle_gain": 4.0,
}

# Which statements of a chain's last passage the reranker gets to read.
ENDING = {
    "chain_words": 6.0,  # the share of the question that it holds and the chain before it lacks
    "kind": 0.7,
    "chain_name": 0.3,  # it repeats the name that led to it
    "chain_opening": 0.6,
    "chain_meaning": 2.0,
}

# Which statement answers a question of several steps, among direct ones and the ends of chains.
CHAINED = {
    "kind": 2.4,
    "logit": 0.12,
    "titled": 1.3,
    "chain": 1.3,  # it is the end of a chain
    "chain_opening": 1.5,
    "chain_logit": 0.38,  # the reranker's, for the question with the found name put in
    "chain_promise": 0.15,  # the chain's own score
    "chain_back": -2.0,  # the chain only leads back to the surest first passage
}
