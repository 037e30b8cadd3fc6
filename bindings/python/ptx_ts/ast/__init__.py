"""The typed tree: its nodes, and how it is lifted, printed, rewritten and stored."""
