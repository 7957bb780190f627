"""Showing a topic model: the HTML report, the notebook table and the pyLDAvis export."""
