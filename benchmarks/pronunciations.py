"""Word accuracy and speed of the pronunciations.

python -m benchmarks.pronunciations cs:test.tsv hu:test.tsv
"""

import argparse
from pathlib import Path
from statistics import mean

from benchmarks.measure import measure_cpu_seconds, print_table
from newsmill.pronunciation.model import get_phonology
from newsmill.pronunciation.pronouncer import Pronouncer, get_shipped_model
from newsmill.pronunciation.training import read_references


def measure_language(language: str, path: str) -> list[object]:
    references, model = read_references(Path(path)), get_shipped_model(language)
    words, pronouncer, phonology = list(references), Pronouncer(model), get_phonology(language)
    variant_lists = [pronunciations.variants for pronunciations in pronouncer.pronounce_words(words)]
    systems = (
        [[" ".join(phonology.transcribe_word(word.lower()).get_audible_phones())] for word in words],
        [variants[:1] for variants in model.predict_pronunciations(words)],
        [variants[:1] for variants in variant_lists],
        variant_lists,
    )
    accuracies = [
        float(
            mean(not set(variants).isdisjoint(references[word]) for word, variants in zip(words, system, strict=True))
        )
        for system in systems
    ]
    seconds = measure_cpu_seconds(lambda: pronouncer.pronounce_words(words))
    return [language, len(words), *accuracies, float(mean(map(len, variant_lists))), round(len(words) / seconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("references", nargs="+", metavar="LANGUAGE:FILE")
    print_table(
        ["Language", "Words", "Rules", "With edits", "`pronounce`", "Any variant", "Variants a word", "Words a second"],
        [measure_language(*argument.split(":", 1)) for argument in parser.parse_args().references],
    )


if __name__ == "__main__":
    main()
