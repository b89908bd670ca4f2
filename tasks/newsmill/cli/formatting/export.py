"""Text output of `newsmill export`, `newsmill lm` and `newsmill evaluate export`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from newsmill.jobs.export.manifests import Manifest
    from newsmill.lm.comparison import Comparison, ModelScore


def describe_sample_topics(topic_shares: Mapping[str, float]) -> str:
    return "The sample's topics: " + ", ".join(f"{topic} ({share:.0%})" for topic, share in topic_shares.items()) + "."


def describe_export(output_directory: Path, manifest: Manifest) -> Iterator[str]:
    if topic_shares := manifest["selection"].get("topics_of_sample"):
        yield describe_sample_topics(topic_shares)
    if ranking := manifest.get("ranking"):
        word_counts = f"{ranking['selected_words']:,} of {ranking['pool_words']:,} words"
        yield f"Selected the {ranking['unit']} most like the sample: {word_counts}."
        if (gain := ranking["perplexity_gain"]) is not None:
            yield f"Interpolating them with all that text lowers held-out perplexity by {gain:.1%}."
    for file_name, counts in manifest["files"].items():
        yield (
            f"{output_directory / file_name}: {counts['articles']:,} articles, {counts['sentences']:,} sentences, "
            f"{counts['words']:,} words"
        )
    filter_counts = manifest["text_left_out"].items()
    if filter_summaries := [f"{kind} {counts['sentences']:,}" for kind, counts in filter_counts if counts["sentences"]]:
        yield f"Sentences left out or trimmed: {', '.join(filter_summaries)}."
    yield from _describe_omitted_articles(manifest)


def describe_language_model(output_directory: Path, manifest: Manifest) -> Iterator[str]:
    if topic_shares := manifest["selection"].get("topics_of_sample"):
        yield describe_sample_topics(topic_shares)
    yield f"{'component':<24}{'words':>13}{'weight':>8}"
    for component in manifest["components"]:
        yield f"{component['name']:<24}{component['words']:>13,}{component['weight']:>8.2f}"
    yield ""
    if (held_out := manifest["held_out"])["perplexity"]:
        gain = held_out["perplexity_gain"]
        yield (
            f"On {held_out['words']:,} held-out words: perplexity {held_out['perplexity']:,.1f}"
            + (f" ({-gain:+.1%} against the corpus alone)" if gain else "")
            + f", out of vocabulary {held_out['oov_rate']:.2%}."
        )
    yield f"The model has {manifest['words']:,} words and {sum(manifest['ngrams'].values()):,} n-grams."
    if guess_count := manifest["guessed_pronunciations"]:
        yield f"Guessed pronunciations: {guess_count:,}. Correct them in guesses.txt, and pass it as `--dictionary`."
    for file_name, fingerprint in manifest["files"].items():
        yield f"{output_directory / file_name}: {fingerprint['bytes']:,} bytes"
    yield from _describe_omitted_articles(manifest)


def _describe_omitted_articles(manifest: Manifest) -> Iterator[str]:
    omitted_counts = manifest["articles_left_out"]
    if duplicate_count := omitted_counts["duplicates"]:
        yield f"Duplicates left out: {duplicate_count:,}."
    if pending_count := omitted_counts["pending"]:
        yield f"Left out because they are still being processed: {pending_count:,}. `newsmill run` finishes them."
    if failed_count := omitted_counts["failed"]:
        yield f"Left out because a stage failed on them: {failed_count:,}. `newsmill retry` queues them again."
    if stale_count := manifest["versions"]["pages_out_of_date"]:
        yield (
            f"Pages with results of an earlier model or vocabulary: {stale_count:,}. "
            "`newsmill run` brings them up to date."
        )


def _serialise_score(score: ModelScore) -> dict[str, object]:
    return {
        "training": score.training_name,
        "words": score.word_count,
        "perplexity": score.perplexity,
        "unknown": score.oov_rate,
    }


def serialise_comparison(comparison: Comparison) -> dict[str, object]:
    """Return `comparison` under the keys of `newsmill evaluate export --json`."""
    return {
        "selection": _serialise_score(comparison.selection),
        "random": _serialise_score(comparison.random_selection),
        "whole": _serialise_score(comparison.whole_corpus),
        "interpolated": _serialise_score(comparison.interpolation),
        "weight": comparison.selection_weight,
        "sample_words": comparison.sample_word_count,
        "held_out": comparison.held_out_count,
    }


def describe_comparison(comparison: Comparison) -> Iterator[str]:
    yield f"{'training text':<24}{'words':>13}{'perplexity':>12}{'unknown words':>15}"
    for score in (comparison.selection, comparison.random_selection, comparison.whole_corpus, comparison.interpolation):
        yield f"{score.training_name:<24}{score.word_count:>13,}{score.perplexity:>12,.1f}{score.oov_rate:>15.2%}"
    yield ""
    yield (
        f"The sample has {comparison.sample_word_count:,} words. "
        f"Its sentences left out of training: {comparison.held_out_count:,}."
    )
    relative_change = comparison.interpolation.perplexity / comparison.whole_corpus.perplexity - 1
    yield (
        f"Interpolating, with a weight of {comparison.selection_weight:.2f} for the selection, "
        f"changes perplexity by {relative_change:+.1%}."
    )
