"""Support for Neovim and Helix: the files that they need, and installing them. See docs/editors.md."""
