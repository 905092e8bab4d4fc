"""One fit: its stages, the choice of k, and the ways to carry on from a fitted model."""
