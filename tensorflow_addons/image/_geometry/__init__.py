"""Warps, transforms and sampling at points."""
