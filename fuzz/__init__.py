"""A harness for each of our own parsers. scripts/fuzz runs them."""
