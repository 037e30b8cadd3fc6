"""The language server: the protocol's side of `analysis.live`. See docs/lsp.md."""
