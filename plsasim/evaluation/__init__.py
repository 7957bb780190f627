"""Judging topics: coherence, stability, the number of topics and human ratings."""
