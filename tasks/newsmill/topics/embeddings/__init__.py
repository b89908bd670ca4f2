"""Static word-piece embeddings, which place texts of similar meaning close together in any of our languages."""
