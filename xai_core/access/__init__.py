"""Access control for the dashboard, as ASGI middleware."""
