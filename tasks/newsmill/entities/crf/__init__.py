"""The default tagger: a convolutional network with a conditional random field."""
