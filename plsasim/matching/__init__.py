"""Matching short texts: paraphrases, duplicates and intents."""
