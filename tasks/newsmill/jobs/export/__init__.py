"""Selection and export of articles."""
