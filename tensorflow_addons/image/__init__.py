"""Image operations."""

__all__: list[str] = []
