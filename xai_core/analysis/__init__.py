"""Aggregates over the cases of a study. They require neither a model nor storage."""
