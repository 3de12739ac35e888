"""The adapter for Starlette's multipart parser, which Streamlit gives no setting for."""

from starlette.formparsers import MultiPartParser


def disable_upload_spooling() -> None:
    """Keep uploads in memory. By default, one over 1 MB is written to a temporary file."""
    MultiPartParser.spool_max_size = 0  # SpooledTemporaryFile never rolls over at max_size=0
