"""The second and third moments of the documents, whitened and never formed in word space."""
