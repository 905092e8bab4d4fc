"""Documents' topic mixtures, and the passes of EM that build on them."""
