"""Performance and quality measurements. Run each from the project root with `python -m`."""
