"""jieba's dictionary of Chinese words, loaded at first use: it takes 33 MB and 0.2 s."""


def cut(text: str, *, guess: bool = True) -> list[str]:
    """With `guess`, characters that the dictionary does not know may be joined as a word."""
    import rjieba

    words: list[str] = rjieba.cut(text, guess)
    return words


def tag(text: str) -> list[tuple[str, str]]:
    """Each word with its part of speech."""
    import rjieba

    tagged: list[tuple[str, str]] = rjieba.tag(text)
    return tagged
