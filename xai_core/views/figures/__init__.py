"""Plotly figures. Importing a module of this package imports Plotly."""
