"""Plain-text sections and tables, which the dashboard, the reports and the terminal share."""
