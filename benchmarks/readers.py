"""Reading time of each file format at two sizes, through the API, the command and the dashboard."""

import json
import subprocess
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice, starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill
from xml.sax.saxutils import escape

import pandas as pd
from playwright.sync_api import Page

from benchmarks.timing import measure_seconds
from tests.support.browser import authenticate_context, launch_chromium, measure_latency
from tests.support.server import SCRIPTS_DIRECTORY, run_server
from xai_core import api
from xai_core.readers.dispatch import read_content

RECORD_COUNTS = (2_000, 20_000)

_RECORD_FORMATTERS: dict[str, Callable[[int, str], str]] = {
    "jsonl": lambda _, text: json.dumps({"text": text}),
    "ris": lambda _, text: f"TY  - JOUR\nAB  - {text}\nER  - ",
    "nbib": lambda index, text: (
        f"PMID- {index}\n{fill(f'AB  - {text}', 88, subsequent_indent=' ' * 6)}\n"
    ),
    "xml": lambda index, text: (
        f"<PubmedArticle><PMID>{index}</PMID><Abstract><AbstractText>{escape(text)}"
        "</AbstractText></Abstract></PubmedArticle>"
    ),
    "bib": lambda index, text: f"@article{{key{index},\n  abstract = {{{text}}}\n}}",
    "enw": lambda index, text: f"%0 Journal Article\n%M {index}\n%X {text}\n",
    "ciw": lambda index, text: f"PT J\nAB {text}\nUT {index}\nER\n",
}
EXTENSIONS = ("csv", "xlsx", *_RECORD_FORMATTERS)


def write_export(path: Path, texts: Sequence[str]) -> None:
    """Write `texts` to `path`, in the format that its extension names."""
    extension = path.suffix.removeprefix(".")
    if extension in _RECORD_FORMATTERS:
        content = "\n".join(starmap(_RECORD_FORMATTERS[extension], enumerate(texts)))
        if extension == "xml":
            content = f"<PubmedArticleSet>{content}</PubmedArticleSet>"
        path.write_text(content, "utf-8")
    else:
        table = pd.DataFrame({"id": range(len(texts)), "abstract": texts})
        write_table = table.to_csv if extension == "csv" else table.to_excel
        write_table(path, index=False)


def measure_upload_seconds(page: Page, url: str, path: Path, record_count: int) -> float:
    """Upload `path` on `page` to the dashboard at `url`, until it shows `record_count`."""
    page.goto(f"{url}/studies")
    page.get_by_role("button", name="New study").click()
    file_input = page.locator("input[type=file]").first
    file_input.wait_for(state="attached")
    summary = page.get_by_text(f"Read {record_count:,} records")
    return measure_latency(partial(file_input.set_input_files, path), summary)


def measure_peak_megabytes(path: Path) -> float:
    """Return Python's peak allocation while it reads `path`, without read_file's buffer."""
    tracemalloc.start()
    read_content(path.name, path.read_bytes())
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes / 1e6


def main() -> None:
    """Print the wall times and the peak memory for each format and record count."""
    corpus_texts = [abstract.text for abstract in api.read_corpus()]
    executable = SCRIPTS_DIRECTORY / "xai-audit"
    with (
        TemporaryDirectory() as directory,
        launch_chromium() as browser,
        run_server([executable, "--port"], Path(directory)) as server,
    ):
        page = browser.new_page()
        authenticate_context(page.context, server)
        print("Format, records: API, command, dashboard; peak memory")
        for extension in EXTENSIONS:
            for record_count in RECORD_COUNTS:
                path = Path(directory, f"{record_count}.{extension}")
                texts = islice(cycle(corpus_texts), record_count)
                write_export(path, [f"{text} {index}" for index, text in enumerate(texts)])
                command = [executable, "read", path, "--json"]
                run_command = partial(subprocess.run, command, capture_output=True, check=True)
                durations = (
                    measure_seconds(partial(api.read_file, path)),
                    measure_seconds(run_command),
                    measure_upload_seconds(page, server.url, path, record_count),
                )
                times = ", ".join(f"{seconds:.2f} s" for seconds in durations)
                memory = f"{measure_peak_megabytes(path):.0f} MB"
                print(f"  {extension}, {record_count:,}: {times}; {memory}", flush=True)


if __name__ == "__main__":
    main()
