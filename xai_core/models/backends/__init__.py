"""Implementations of the forward pass. Every module here imports torch."""
