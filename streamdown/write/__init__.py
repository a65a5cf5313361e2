"""Writing a `Flow` as Markdown or as plain text."""
