"""Finding contact details and people's names, so that pages can be shown without them."""
