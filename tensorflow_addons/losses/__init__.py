"""Loss functions and their Keras classes."""

__all__: list[str] = []
