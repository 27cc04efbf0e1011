"""The `shapes` command: one thin module per group of commands."""
