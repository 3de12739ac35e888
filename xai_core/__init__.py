"""Zero-shot classification of medical abstracts, explained five ways. Start at `xai_core.api`."""
