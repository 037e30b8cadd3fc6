"""From bytes to the concrete syntax tree, its errors, and queries on it. Positions here are byte offsets."""
