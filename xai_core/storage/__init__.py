"""The database, the result cache, the bundled results and the corpus."""
