"""Labels, topic counts, tree editing and retraining."""
