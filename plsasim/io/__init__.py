"""Reading the files that people keep text in, and writing tables of results."""
