"""Extraction of an article's title, date, author, section and keywords."""
