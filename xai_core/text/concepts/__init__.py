"""MeSH concepts in text: the vocabulary, its compiler and the tagger."""
