"""Telling languages apart, and what is particular to each."""
