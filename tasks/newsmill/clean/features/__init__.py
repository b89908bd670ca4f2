"""Features of text blocks and pages for the cleaner's classifiers."""
