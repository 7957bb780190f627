"""Topics by meaning: group a sample of the texts' vectors, and learn to place any text."""
