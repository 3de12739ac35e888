"""The concept tagger's time per abstract, and the time that it adds to start-up."""

import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial

from benchmarks.splits import load_split
from benchmarks.timing import measure_seconds
from xai_core.text.concepts.tagger import tag_concepts
from xai_core.text.concepts.vocabulary import get_vocabulary_version
from xai_core.text.sentences import find_sentence_spans

PROCESS_COUNT = 7

# Every command imports the settings and the word segmenter, so their import is not timed.
_STARTUP_CODE = """
import sys, time
import xai_core.settings, xai_core.text.segmentation
start_time = time.perf_counter()
from xai_core.text.concepts.tagger import tag_concepts
import_time = time.perf_counter()
tag_concepts(sys.argv[1])
print(import_time - start_time, time.perf_counter() - start_time)
"""


def measure_startup_seconds(text: str) -> tuple[float, float]:
    """Return a new process's time to import the tagger, and that time plus tagging `text`."""
    output = subprocess.check_output([sys.executable, "-c", _STARTUP_CODE, text], text=True)
    import_seconds, total_seconds = map(float, output.split())
    return import_seconds, total_seconds


def format_durations(function: Callable[[str], object], texts: Sequence[str]) -> str:
    """Call `function` once on each of `texts`, and return a summary of the wall times."""
    durations = [1000 * measure_seconds(partial(function, text)) for text in texts]
    return (
        f"mean {statistics.mean(durations):.2f} ms, median {statistics.median(durations):.2f} ms, "
        f"95th percentile {statistics.quantiles(durations, n=20)[-1]:.2f} ms"
    )


def main() -> None:
    """Print the timings, and the concept counts, on the distinct texts of the "unseen" split."""
    texts = list(dict.fromkeys(abstract.text for abstract in load_split("unseen")))
    print(f"{get_vocabulary_version()}, {len(texts):,} abstracts")
    samples = [measure_startup_seconds(text) for text in texts[:PROCESS_COUNT]]
    import_seconds, total_seconds = map(statistics.median, zip(*samples, strict=True))
    print(f"Start-up: import {import_seconds:.3f} s; with the first abstract {total_seconds:.3f} s")
    tag_concepts("stroke")  # loads the vocabulary
    print(f"Tagging: {format_durations(tag_concepts, texts)}")
    print(f"Sentence boundaries: {format_durations(find_sentence_spans, texts)}")
    counts = [len({mention.concept for mention in tag_concepts(text)}) for text in texts]
    print(
        f"Concepts per abstract: median {statistics.median(counts):.0f}, maximum {max(counts)}; "
        f"{counts.count(0)} abstracts have none"
    )


if __name__ == "__main__":
    main()
