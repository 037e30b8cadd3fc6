"""Facts derived from the AST: checks, control flow, statistics, differences."""
