"""AdaGram: several senses for each word."""
