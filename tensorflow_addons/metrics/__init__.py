"""Keras metrics."""

__all__: list[str] = []
