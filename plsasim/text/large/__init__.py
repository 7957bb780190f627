"""Holding a corpus to a memory budget."""
