"""ModelState topics: their state, inference, lists of terms and curation."""
