"""Whether two texts mean the same, and which texts of a collection do."""
