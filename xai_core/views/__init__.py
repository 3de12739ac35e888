"""Presentation of cases and studies as sections, HTML, figures and text. No storage access."""
