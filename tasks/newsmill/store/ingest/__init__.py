"""Queries on sources, links, archives and raw pages."""
