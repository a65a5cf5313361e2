"""Trains the main-content ranker; docs/main-content.md describes the method."""
