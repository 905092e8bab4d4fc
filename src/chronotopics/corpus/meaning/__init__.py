"""Sentence vectors: how text becomes them, and how they become tokens."""

SUGGESTED = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
