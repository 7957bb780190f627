"""Undoing what programs, keyboards and scanners do to text."""
