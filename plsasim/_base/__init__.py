"""Plumbing shared by every part: kernel choice, threads, progress, checks and files."""
