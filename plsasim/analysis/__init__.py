"""What a trained model says about a collection, as tables."""
