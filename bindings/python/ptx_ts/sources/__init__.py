"""From paths to PTX text. Nothing here parses PTX."""
