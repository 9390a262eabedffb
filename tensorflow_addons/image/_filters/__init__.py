"""Filters over a window."""
