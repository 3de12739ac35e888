"""Attribution methods, one in each module, and their registry."""
