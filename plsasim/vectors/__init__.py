"""Word vectors, and the models that are trained like them."""
