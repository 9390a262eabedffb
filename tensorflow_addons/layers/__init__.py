"""Keras layers."""

__all__: list[str] = []
