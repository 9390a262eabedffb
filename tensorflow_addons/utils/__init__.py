"""Helpers that 0.23 offered by deep import."""
