"""The measurements behind compare.py."""
