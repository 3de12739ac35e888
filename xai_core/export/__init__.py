"""The JSON and CSV output formats. Every key and header is a literal, and part of the API."""
