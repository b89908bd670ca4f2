"""Listing, import, promotion and rollback of the corpus's topic, lemma and entity models."""

from dataclasses import dataclass

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.formats.model_file import ModelFile, pack_model
from newsmill.jobs.engine import versions
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.lemmas import load_lemmatiser
from newsmill.store import resources, work_queue
from newsmill.store.topics import retrainings
from newsmill.topics.label_mapping import TreeMappedModel, map_labels_to_tree
from newsmill.topics.models import restore_model

MODEL_KINDS = ("topics", "lemmas", "entities")


@dataclass(frozen=True, slots=True)
class StoredModel:
    resource: resources.Resource
    retraining: retrainings.Retraining | None  # The retraining that produced the model, with its metrics.

    @property
    def state(self) -> str:
        """One of "in use", "imported", "replaced", "refused", "held", "abandoned" and "candidate"."""
        if self.resource.is_active or not self.retraining:
            return "in use" if self.resource.is_active else "imported"
        final_states = {"promoted": "replaced", "refused": "refused", "held": "held", "abandoned": "abandoned"}
        return final_states.get(self.retraining.state, "candidate")


@dataclass(frozen=True, slots=True)
class ModelImport:
    resource_id: int
    kind: str
    language: str
    stale_count: int
    unmapped_labels: list[str]  # Labels that match no topic of the tree.
    renamed_labels: dict[str, str]  # The topic key of each label that differs from its key.


def get_model_name(resource_id: int | None) -> str:
    return f"model {resource_id}" if resource_id else "the starter model"


def list_models(db: Connection) -> list[StoredModel]:
    return [
        StoredModel(resource, retrainings.find_model_retraining(db, resource.id))
        for resource in resources.list_resources(db, *MODEL_KINDS)
    ]


def find_model(db: Connection, resource_id: int) -> StoredModel:
    if match := next((model for model in list_models(db) if model.resource.id == resource_id), None):
        return match
    raise NewsmillError(f"There is no model {resource_id}. `newsmill models list` shows them.")


def load_topic_model(db: Connection, resource_id: int | None) -> TreeMappedModel | None:
    return TreeMappedModel.load(resources.read_resource_data(db, resource_id)) if resource_id else None


def switch_model(db: Connection, resource_id: int) -> int:
    """Activate model `resource_id`, and return the number of layers enqueued. The caller commits."""
    work_queue.lock_all_pages(db)
    retrainings.record_model_use(db, resource_id)
    return versions.switch_resource(db, resource_id)


def _hold_if_rollback(db: Connection, kind: str, language: str, resource_id: int | None) -> None:
    """Suspend automatic promotion if `resource_id`, or the starter model for None, precedes the active topic model."""
    active_id = resources.read_active_resource_ids(db).get((kind, language))
    if kind == "topics" and active_id and (resource_id or 0) < active_id:
        retrainings.add_hold(db, language)


def activate_model(db: Connection, resource_id: int) -> int:
    """Promote or roll back to model `resource_id` for the user. See `switch_model`."""
    work_queue.lock_all_pages(db)
    resource = find_model(db, resource_id).resource  # Rejects trees and vocabularies, which share the id sequence.
    _hold_if_rollback(db, resource.kind, resource.language, resource_id)
    return switch_model(db, resource_id)


def activate_shipped_model(db: Connection, kind: str, language: str) -> int:
    """Revert to the shipped model, which for topics is the starter model. The caller commits."""
    work_queue.lock_all_pages(db)
    _hold_if_rollback(db, kind, language, None)
    resources.deactivate_resource(db, kind, language)
    return versions.enqueue_stale_layers(db)


def _validate_model(model: ModelFile) -> None:
    """Raise if `model` cannot be loaded, since it would otherwise fail on every article."""
    if model.kind not in MODEL_KINDS:
        raise NewsmillError(f'No stage uses models of kind "{model.kind}". Upgrade newsmill to use it.')
    if model.kind == "topics":
        restore_model(model)
    elif model.kind == "lemmas":
        load_lemmatiser(pack_model(model))
    else:
        from newsmill.entities.taggers import build_tagger  # Lazy, since retraining does not need it.

        build_tagger(model)


def import_model(db: Connection, model: ModelFile) -> ModelImport:
    """Store and activate `model`. The caller commits."""
    _validate_model(model)
    details: dict[str, object] = {"origin": "imported"}
    unmapped_labels, renamed_labels = [], {}
    if model.kind == "topics":
        model = map_labels_to_tree(model, load_active_tree(db))
        topic_paths = model.meta["paths"]
        details |= {"articles": model.meta.get("articles"), "topics": len(topic_paths)}
        unmapped_labels = [label for label in model.meta["topics"] if label not in topic_paths]
        renamed_labels = {label: path[0] for label, path in topic_paths.items() if label != path[0]}
    resource_id = resources.add_resource(db, model.kind, model.language, pack_model(model), details)
    stale_count = activate_model(db, resource_id)
    return ModelImport(resource_id, model.kind, model.language, stale_count, unmapped_labels, renamed_labels)
