"""Pronunciations of Czech and Hungarian words."""
