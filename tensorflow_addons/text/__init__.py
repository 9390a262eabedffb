"""Conditional random fields and text operations."""

__all__: list[str] = []
