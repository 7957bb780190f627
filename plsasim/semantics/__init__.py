"""What texts mean: a vector for each, from the shipped table or from a user's encoder."""
