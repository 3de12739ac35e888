"""Generators of the data in the package. Run each from the project root with `python -m`."""
