"""Queries on articles, their search terms and their entity mentions."""
