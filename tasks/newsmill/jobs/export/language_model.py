"""Builds a language model of the corpus, adapted to a sample or a selection, in a directory."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.export.output_directory import check_destination, create_directory_atomically
from newsmill.jobs.export.hotwords import write_hotwords
from newsmill.jobs.export.manifests import (
    Manifest,
    collect_versions,
    compute_fingerprint,
    create_manifest,
    serialise_omitted_counts,
    write_manifest,
)
from newsmill.jobs.export.selection import SelectionRequest, resolve_selection
from newsmill.jobs.export.snapshot import open_snapshot
from newsmill.jobs.export.training_text import open_training_text, read_sample_sentences
from newsmill.languages import SPOKEN_LANGUAGES
from newsmill.lm.builder import BuiltModel, build_model
from newsmill.lm.lexicon import write_lexicon
from newsmill.lm.options import ModelOptions
from newsmill.lm.training_text import TrainingText
from newsmill.lm.vocabulary import read_vocabulary
from newsmill.pronunciation.phone_sets import IPA
from newsmill.pronunciation.pronouncer import Pronouncer, get_shipped_model
from newsmill.store.export.selection import Selection, count_omitted_articles

_SMALL_SAMPLE_ADVICE = "adapt to `--topics-of FILE` or to a `--topic` instead"


def build_language_model(
    db: Connection, output_directory: Path, request: SelectionRequest, options: ModelOptions
) -> Manifest:
    """Write the model to `output_directory` and return its manifest. Commits the open transaction of `db` first."""
    output_directory = output_directory.expanduser().resolve()
    if request.word_count is not None:
        raise NewsmillError("`--words` does not apply to a model; `--max-ngrams` limits its size.")
    fixed_words = read_vocabulary(options.vocabulary_path, options.case) if options.vocabulary_path else []
    with open_snapshot(db):
        resolved_selection = resolve_selection(db, request)
        if not (language := resolved_selection.selection.language):
            raise NewsmillError("A language model needs `--lang`, or a sample to detect the language in.")
        pronouncer, word_counts = _create_pronouncer(language, options), Counter[str]()
        manifest = create_manifest(resolved_selection, _serialise_options(options))
        check_destination(output_directory, manifest)
        sample = resolved_selection.sample
        samples = [read_sample_sentences(db, sample, _SMALL_SAMPLE_ADVICE)] if sample else []
        with (
            create_directory_atomically(output_directory) as staging_directory,
            open_training_text(db, resolved_selection, samples, options.case, staging_directory, word_counts) as text,
        ):
            model = build_model(text, options, fixed_words, staging_directory)
            write_hotwords(
                db, language, text, model.mixture, sample, samples, word_counts, options.case, staging_directory
            )
            guess_count = pronouncer and write_lexicon(
                model.words, word_counts, options.case, pronouncer, staging_directory
            )
            manifest |= {
                "versions": collect_versions(db, [language]),
                "articles": len(text.page_ids),
                "articles_left_out": serialise_omitted_counts(count_omitted_articles(db, Selection(language))),
                **_describe_model(text, model),
                "guessed_pronunciations": guess_count,
                "files": {path.name: compute_fingerprint(path) for path in sorted(staging_directory.iterdir())},
            }
            write_manifest(staging_directory, manifest)
    return manifest


def _create_pronouncer(language: str, options: ModelOptions) -> Pronouncer | None:
    """Return None for a language without pronunciations, unless `options` ask for them."""
    if language not in SPOKEN_LANGUAGES and options.phones == IPA and not options.dictionary_path:
        return None
    return Pronouncer(get_shipped_model(language), options.phones, options.dictionary_path)


def _serialise_options(options: ModelOptions) -> Manifest:
    """Return `options` with file names in place of paths."""
    return {
        name.removesuffix("_path"): value.name if isinstance(value, Path) else value
        for name, value in (asdict(options) | {"phones": Path(options.phones)}).items()
    }


def _describe_model(text: TrainingText, model: BuiltModel) -> Manifest:
    components, held_out = model.mixture.components.items(), model.held_out
    return {
        "components": [
            {"name": name, "words": text.count_words(mask), "weight": round(weight, 4)}
            for (name, mask), weight in zip(components, model.mixture.weights.tolist(), strict=True)
        ],
        "held_out": {
            "words": held_out.word_count,
            "perplexity": held_out.perplexity and round(held_out.perplexity, 2),
            "perplexity_gain": held_out.perplexity_gain and round(held_out.perplexity_gain, 4),
            "oov_rate": round(held_out.oov_rate, 5),
        },
        "words": len(model.words),
        "ngrams": {str(order): count for order, count in model.ngram_counts.items()},
    }
