"""The `streamdown` command."""
