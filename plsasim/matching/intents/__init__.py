"""Which of a fixed set of intents a message has."""
