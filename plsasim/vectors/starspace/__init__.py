"""StarSpace: texts and labels in one space."""
