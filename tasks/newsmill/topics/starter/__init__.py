"""The starter model: a classifier for any topic tree that needs no labelled articles."""
