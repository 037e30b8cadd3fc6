def language() -> object:
    """The grammar, to be passed to `tree_sitter.Language`."""
