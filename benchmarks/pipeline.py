"""Times `newsmill run` on a directory of Czech `.warc.gz` files, against a baseline of common libraries."""

import argparse
import json
import re
import time
from multiprocessing import Pool
from pathlib import Path

from benchmarks.homes import run_newsmill, time_newsmill, use_home
from benchmarks.measure import print_table


class _RegexTokeniser:
    """The minimal tokeniser interface that sumy requires. Its own tokeniser needs a download."""

    to_sentences = staticmethod(re.compile(r"(?<=[.!?])\s+(?=[^\W\da-zá-ž])").split)
    to_words = staticmethod(re.compile(r"\w+").findall)


def run_baseline(archive_path: Path) -> int:
    """Clean, normalise, lemmatise, summarise and sketch each page, storing nothing. Return the page count."""
    import datasketch
    import num2words
    import simplemma
    import trafilatura
    import warcio
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from trafilatura.settings import Document

    page_count, empty_sketch = 0, datasketch.MinHash()
    with archive_path.open("rb") as file:
        for response in (record for record in warcio.ArchiveIterator(file) if record.rec_type == "response"):
            page_count += 1
            document = trafilatura.bare_extraction(
                response.content_stream().read(), with_metadata=True, include_comments=False
            )
            if isinstance(document, Document) and document.text:
                spoken_text = re.sub(
                    r"[0-9]{1,12}", lambda match: num2words.num2words(match[0], lang="cs"), document.text
                )
                lemmas = simplemma.text_lemmatizer(spoken_text, lang="cs")
                LexRankSummarizer()(PlaintextParser(document.text, _RegexTokeniser).document, 5)
                shingles = zip(*(lemmas[offset:] for offset in range(5)), strict=False)
                empty_sketch.copy().update_batch([" ".join(shingle).encode() for shingle in shingles])
    return page_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    archive_paths = sorted(parser.parse_args().directory.glob("*.warc.gz"))
    with use_home():
        run_newsmill("run")  # Creates the databases, which happens only once per home.
        newsmill_seconds = time_newsmill("run", *archive_paths)
        stored_page_count = json.loads(run_newsmill("status", "--json"))["pages"]
    start_time = time.monotonic()
    with Pool() as pool:
        baseline_page_count = sum(pool.map(run_baseline, archive_paths, chunksize=1))
    baseline_seconds = time.monotonic() - start_time
    rows = [
        (
            "newsmill run",
            stored_page_count,
            newsmill_seconds,
            stored_page_count / newsmill_seconds,
            baseline_seconds / newsmill_seconds,
        ),
        ("the usual stack", baseline_page_count, baseline_seconds, baseline_page_count / baseline_seconds, 1.0),
    ]
    print_table(("", "Pages", "Seconds", "Pages a second", "Ratio"), rows)


if __name__ == "__main__":
    main()
