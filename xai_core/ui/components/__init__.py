"""Widgets and panels that more than one page uses."""
