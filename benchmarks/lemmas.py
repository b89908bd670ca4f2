"""Accuracy and speed of the shipped lemmatisers, compared with simplemma.

python -m benchmarks.lemmas cs:test.conllu hu:test.conllu --text cs:news.txt
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

import simplemma

from benchmarks.measure import print_table
from newsmill.formats.conllu import read_blocks
from newsmill.formats.text_files import read_lines
from newsmill.lemmas import get_shipped_lemmatiser

NEWSMILL_COMMAND = [sys.executable, "-c", "from newsmill.cli import main; main()"]
_SIMPLEMMA_SCRIPT = """import sys, simplemma
for line in open(sys.argv[2], encoding="utf-8"):
    print(" ".join(simplemma.text_lemmatizer(line, lang=sys.argv[1])))"""


def measure_command_seconds(command: list[str]) -> float:
    """Return the minimum CPU time of three runs of `command`."""

    def measure_single_run() -> float:
        start_usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        end_usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return end_usage.ru_utime + end_usage.ru_stime - start_usage.ru_utime - start_usage.ru_stime

    return min(measure_single_run() for _ in range(3))


def measure_accuracy(language: str, path: str) -> list[object]:
    sentences = [block.pairs for block in read_blocks(read_lines(Path(path)), path)]
    pairs = [pair for sentence in sentences for pair in sentence]
    sentence_lemmas = get_shipped_lemmatiser(language).lemmatise(
        [form for form, _ in sentence] for sentence in sentences
    )
    newsmill_lemmas = [lemma for sentence in sentence_lemmas for lemma in sentence]
    simplemma_lemmas = [simplemma.lemmatize(form, language) for form, _ in pairs]
    accuracies = []
    for is_words_only in (False, True):
        for lemmas in (newsmill_lemmas, simplemma_lemmas):
            # UD Szeged marks a verb's prefix with a plus sign.
            matches = (
                predicted_lemma.lower().replace("+", "") == expected_lemma.lower().replace("+", "")
                for predicted_lemma, (form, expected_lemma) in zip(lemmas, pairs, strict=True)
                if not is_words_only or any(map(str.isalpha, form))
            )
            accuracies.append(float(mean(matches)))
    return [Path(path).parent.name, len(pairs), *accuracies]


def measure_speed(language: str, path: str) -> list[list[object]]:
    word_count = sum(len(line.split()) for line in read_lines(Path(path)))
    commands = {
        "newsmill": [*NEWSMILL_COMMAND, "lemmatise", "--lang", language],
        "simplemma": [sys.executable, "-c", _SIMPLEMMA_SCRIPT, language],
    }
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as directory:
        (small_path := Path(directory, "small.txt")).write_text("Praha, Budapest.\n", encoding="utf-8")
        for program_name, command in commands.items():
            startup_seconds = measure_command_seconds([*command, str(small_path)])
            rows.append(
                [
                    language,
                    word_count,
                    program_name,
                    startup_seconds,
                    word_count / (measure_command_seconds([*command, path]) - startup_seconds),
                ]
            )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="*", metavar="LANGUAGE:CONLLU")
    parser.add_argument("--text", action="append", default=[], metavar="LANGUAGE:FILE")
    arguments = parser.parse_args()
    print_table(
        ["Test set", "Tokens", "newsmill", "simplemma", "newsmill, words only", "simplemma, words only"],
        (measure_accuracy(*argument.split(":", 1)) for argument in arguments.treebanks),
    )
    print_table(
        ["Language", "Words", "Program", "Start-up, CPU-seconds", "Words a CPU-second"],
        (row for argument in arguments.text for row in measure_speed(*argument.split(":", 1))),
    )


if __name__ == "__main__":
    main()
