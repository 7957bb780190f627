"""Compiled from csrc/. Kernels check nothing: their callers validate every index."""
