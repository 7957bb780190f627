"""Multi-word terms: finding them, ranking them, and merging them in a corpus."""
