"""From the events of a document to Markdown, or to plain text."""
