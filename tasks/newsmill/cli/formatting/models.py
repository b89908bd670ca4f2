"""Text output of `newsmill models` and `newsmill retrain`."""

from collections.abc import Iterator, Sequence

from newsmill.jobs.corpus.models import ModelImport, StoredModel, get_model_name
from newsmill.messages import format_truncated_list
from newsmill.store.topics.retrainings import Retraining
from newsmill.topics.metrics import format_evaluation


def describe_change(model_name: str, kind: str, language: str, stale_count: int) -> str:
    return (
        f"The corpus now uses {model_name} for {kind} in {language}. The next run recomputes {stale_count:,} articles."
    )


def describe_holds(held_languages: Sequence[str], language: str | None) -> Iterator[str]:
    """Yield a line for each of `held_languages`, or only for `language` if it is given."""
    for code in held_languages:
        if language in (None, code):
            yield f"Retraining promotes no topic model in {code} until `newsmill models release --lang {code}`."


def describe_import(result: ModelImport) -> Iterator[str]:
    if result.unmapped_labels:
        labels = format_truncated_list(result.unmapped_labels)
        yield f"These labels name no topic of the tree, and will never be assigned: {labels}."
    if result.renamed_labels:
        mappings = ", ".join(f"{label} → {topic}" for label, topic in result.renamed_labels.items())
        yield f"Labels stand for these topics: {mappings}."
    yield describe_change(get_model_name(result.resource_id), result.kind, result.language, result.stale_count)


def _format_scores(retraining: Retraining | None) -> str:
    if not (retraining and retraining.candidate_metrics and retraining.current_metrics):
        return ""
    return (
        f"{retraining.candidate_metrics.micro.f1:.3f} against {retraining.current_metrics.micro.f1:.3f} "
        f"for {get_model_name(retraining.current_model_id)}"
    )


def describe_models(models: Sequence[StoredModel]) -> Iterator[str]:
    yield f"{'id':>4}  {'kind':<9}{'lang':<6}{'made (UTC)':<18}{'state':<10}{'articles':>9}{'topics':>7}  micro-F1"
    for model in models:
        resource = model.resource
        article_count, topic_count = (
            f"{resource.details[key]:,}" if resource.details.get(key) else "" for key in ("articles", "topics")
        )
        yield (
            f"{resource.id:>4}  {resource.kind:<9}{resource.language:<6}{resource.created_at:%Y-%m-%d %H:%M}  "
            f"{model.state:<10}{article_count:>9}{topic_count:>7}  {_format_scores(model.retraining)}"
        ).rstrip()


def describe_model(model: StoredModel) -> Iterator[str]:
    yield from describe_models([model])
    if (retraining := model.retraining) and retraining.reason:
        yield f"\n{retraining.state.capitalize()}: {retraining.reason}"
    if retraining and retraining.candidate_metrics and retraining.current_metrics:
        baseline_name = f"model {retraining.current_model_id}" if retraining.current_model_id else "the starter"
        yield ""
        yield from format_evaluation(retraining.candidate_metrics, (baseline_name, retraining.current_metrics))


def describe_retrainings(retrainings: Sequence[Retraining]) -> Iterator[str]:
    """Yield the outcome of each language's retraining in one run."""
    if not retrainings:
        yield "Skipped: no article has topics from its publisher's keywords or from a correction yet."
    for retraining in retrainings:
        yield f"{retraining.language}: {retraining.state}: {retraining.reason}"
