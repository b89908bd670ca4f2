"""Builds the training sentences of the shipped Czech model."""
