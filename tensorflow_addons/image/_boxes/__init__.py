"""Ops on boxes of an image."""
