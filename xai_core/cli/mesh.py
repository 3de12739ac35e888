"""The `mesh compile` command."""

from argparse import Namespace
from pathlib import Path

from xai_core.cli.options import reject_database_path
from xai_core.cli.output import print_stderr
from xai_core.text.concepts.compiler import compile_vocabulary
from xai_core.views.formatting import format_count


def compile_release(options: Namespace) -> None:
    """Compile the MeSH release at `options.source` to `options.output`."""
    output_path = Path(options.output)
    reject_database_path(output_path, "OUTPUT")
    descriptor_count = compile_vocabulary(Path(options.source), output_path)
    print_stderr(
        f"Compiled {format_count(descriptor_count, 'descriptor')} to {output_path}. "
        "To use them, set XAI_AUDIT_MESH to that file."
    )
