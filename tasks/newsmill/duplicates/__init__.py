"""Detection of articles whose text is contained in another article."""
