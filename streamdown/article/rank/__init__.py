"""Scoring the blocks of a page with the learned model."""
