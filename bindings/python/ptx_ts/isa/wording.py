"""Small helpers for messages."""

from collections.abc import Iterable


def either(words: Iterable[str], conjunction: str = "or", limit: int = 14) -> str:
    """ "a, b or c". The middle of a long list is left out."""
    items = list(dict.fromkeys(words))
    if len(items) > limit:
        items = [*items[: limit - 3], "...", items[-1]]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def plural(count: int, noun: str) -> str:
    """ "1 operand", "2 operands"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    from difflib import get_close_matches  # slow to import, and needed only after a mistake

    folded = {choice.lower(): choice for choice in choices}
    swapped = [choice for choice in folded if sorted(choice) == sorted(word.lower())]
    found = get_close_matches(word.lower(), swapped, 1, 0.6) or get_close_matches(
        word.lower(), folded, 1, 0.7
    )
    return folded[found[0]] if found else None
