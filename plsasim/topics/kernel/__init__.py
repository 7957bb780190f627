"""Calling the EM kernel."""
