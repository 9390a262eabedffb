"""Dilation, erosion, opening and closing."""
