"""Ops on masks."""
