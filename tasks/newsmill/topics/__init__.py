"""The topic tree and the classifiers."""
