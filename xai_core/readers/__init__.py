"""Readers that turn files and pasted text into abstracts and taxonomies."""
