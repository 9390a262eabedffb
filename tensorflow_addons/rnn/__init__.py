"""Recurrent cells."""

__all__: list[str] = []
