"""Saving and loading: the file format, and writes that are whole or not at all."""
