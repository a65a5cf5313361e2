"""From UTF-8 bytes to balanced start, text and end events. Knows nothing of Markdown."""
