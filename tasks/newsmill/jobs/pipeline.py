"""The list of stages. The DAGs are built from it, so each stage's code is imported only when it is called."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from newsmill import records
from newsmill.jobs.engine.stage import Stage, StageImplementation
from newsmill.records import Article, Assignment, Entity, FilterAnnotation, Sentence, Sketch

if TYPE_CHECKING:
    from sqlalchemy import Connection


def _load_clean() -> StageImplementation[Article]:
    from newsmill.jobs.stages import clean

    return clean


def _load_normalise() -> StageImplementation[list[Sentence]]:
    from newsmill.jobs.stages import normalise

    return normalise


def _load_sift() -> StageImplementation[list[FilterAnnotation]]:
    from newsmill.jobs.stages import sift

    return sift


def _load_lemmatise() -> StageImplementation[list[list[str]]]:
    from newsmill.jobs.stages import lemmatise

    return lemmatise


def _load_deduplicate() -> StageImplementation[Sketch]:
    from newsmill.jobs.stages import deduplicate

    return deduplicate


def _load_entities() -> StageImplementation[list[Entity]]:
    from newsmill.jobs.stages import entities

    return entities


def _load_summarise() -> StageImplementation[list[int]]:
    from newsmill.jobs.stages import summarise

    return summarise


def _load_classify() -> StageImplementation[list[Assignment]]:
    from newsmill.jobs.stages import classify

    return classify


def _remap_publisher_labels(db: Connection, stage_version: int) -> None:
    from newsmill.jobs.topics.labels import remap_labels
    from newsmill.store.resources import ALL_LANGUAGES, get_resource_id, read_active_resource_ids

    tree_id = get_resource_id(read_active_resource_ids(db), "tree", ALL_LANGUAGES)
    remap_labels(db, f"{stage_version} tree:{tree_id}")


def discard_rejected_pages(db: Connection, page_ids: Sequence[int]) -> None:
    """Remove `page_ids`, which a stage has rejected, from the indexes of all stages."""
    from newsmill.jobs.corpus.articles import remove_articles

    remove_articles(db, page_ids)


STAGES = (
    Stage(records.CLEAN, _load_clean, version=2, upstream=None, batch_size=100),
    Stage(records.SENTENCES, _load_normalise, version=2, upstream="clean", resource_kinds=("vocabulary",)),
    Stage(records.FILTER_ANNOTATIONS, _load_sift, version=2, upstream="normalise", batch_size=1000),
    # Search and classification lemmatise titles with the same model.
    Stage(
        records.LEMMAS, _load_lemmatise, version=2, upstream="normalise", resource_kinds=("lemmas",), shares_model=True
    ),
    Stage(records.SKETCH, _load_deduplicate, version=2, upstream="lemmatise", batch_size=1000),
    Stage(records.ENTITIES, _load_entities, version=2, upstream="lemmatise", resource_kinds=("entities",)),
    Stage(records.SUMMARY, _load_summarise, version=1, upstream="lemmatise"),
    Stage(
        records.TOPICS,
        _load_classify,
        version=2,
        upstream="summarise",
        resource_kinds=("topics", "tree"),
        refresh_index=_remap_publisher_labels,
    ),
)


def get_stage(name: str) -> Stage:
    return next(stage for stage in STAGES if stage.name == name)


def list_next_stages(name: str) -> list[str]:
    """Return the names of the stages that directly follow the stage `name`."""
    return [stage.name for stage in STAGES if stage.upstream == name]


def list_downstream_stages(name: str) -> list[str]:
    """Return the names of all stages that depend on the stage `name`, directly or indirectly."""
    return [descendant for child in list_next_stages(name) for descendant in (child, *list_downstream_stages(child))]
