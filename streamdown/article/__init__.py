"""The main content of a page, and its metadata."""
