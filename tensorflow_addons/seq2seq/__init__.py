"""Attention, samplers and decoders."""

__all__: list[str] = []
