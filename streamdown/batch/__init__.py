"""Converts many documents at once, on one machine or a cluster; see docs/batch.md."""

from streamdown.batch.job import convert_all
from streamdown.batch.results import Summary

__all__ = ["Summary", "convert_all"]
