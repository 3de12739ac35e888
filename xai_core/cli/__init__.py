"""The `xai-audit` command."""
