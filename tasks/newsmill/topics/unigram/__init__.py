"""The topic paper's unigram classifier and its experiment."""
