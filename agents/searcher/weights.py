SHORTLIST = {
    "passage": 3,
    "words": 5,
    "meaning": 6,
    "kind": 1.5,
    "context": 2,
    "fit": 1,
    "named": 1,
    "titled": 1,
}
CHAIN = {
    "start_logit": 0.2,
    "start_titled": 0.7,
    "start_named": 3,
    "start_covered": 1.5,
    "rarity": 4,
    "titled": 2.4,
    "bearing": 0.9,
    "back": 0.3,
    "gain": 14,
    "meaning": 4,
    "asked_named": 1.5,
    "asked_titled": 1.5,
    "third": -1.9,
    "middle_rarity": 1,
    "middle_titled": 1,
    "middle_gain": 2,
}
ENDING = {
    "chain_words": 6,
    "kind": 0.7,
    "chain_name": 0.3,
    "chain_opening": 0.6,
    "chain_meaning": 2,
}
DIRECT = {
    "logit": 0.7,
    "passage": 2,
    "words": 3,
    "meaning": 3,
    "kind": 1.6,
    "context": 2.5,
    "opening": 0.4,
    "named": 1.5,
}
CHAINED = DIRECT
