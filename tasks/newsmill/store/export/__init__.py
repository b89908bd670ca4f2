"""Queries that select the articles of an export."""
