"""From files and strings to a Corpus."""
