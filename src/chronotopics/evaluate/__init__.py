"""How good a model is, on documents that it has not seen."""
