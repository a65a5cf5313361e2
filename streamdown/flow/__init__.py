"""The language between reading and writing: what a reader sees, with the HTML gone."""
