"""Telling data tables from layout, and putting their cells in line."""
