"""`partial_fit`: learning from one batch at a time."""
