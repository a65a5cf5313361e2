"""Cutting a flow into pieces of bounded length, each of which is valid Markdown."""
