"""Parsing of times."""
