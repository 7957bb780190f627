"""Boilerplate and pasted copies: finding them, and keeping them from shaping a model."""
