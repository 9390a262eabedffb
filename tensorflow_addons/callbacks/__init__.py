"""Keras callbacks."""

__all__: list[str] = []
