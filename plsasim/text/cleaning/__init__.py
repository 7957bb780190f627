"""Keeping what the authors did not mean to say out of the terms."""
