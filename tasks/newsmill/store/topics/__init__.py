"""Queries on topic assignments, labels and retrainings."""
