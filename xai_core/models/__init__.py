"""Checkpoints, classifiers, and the scorer through which methods and checks run them."""
