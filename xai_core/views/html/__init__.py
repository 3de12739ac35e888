"""HTML fragments, rendered from the templates in `views/templates` with autoescaping."""
