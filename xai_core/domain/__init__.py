"""Immutable values shared by every layer. No module here performs I/O or imports torch."""
