"""Maps a trained model's labels to the topic tree. The mapping is stored in the model file on import to a corpus.

Labels map to topic keys, never to indices or names, so later edits of the tree cannot change their meaning.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from newsmill.errors import NewsmillError
from newsmill.formats.model_file import ModelFile, unpack_model
from newsmill.topics.classifier.model import Classifier
from newsmill.topics.examples import THRESHOLD, Prediction, Text
from newsmill.topics.models import restore_model
from newsmill.topics.starter.neighbours import CorpusNeighbours, list_topic_versions
from newsmill.topics.taxonomy.tree import Tree

# Sibling topics tie if their scores are within the margin of each other and both are below the maximum.
_TIE_MARGIN, _MAX_TIE_SCORE = 0.1, 0.5


def map_labels_to_tree(model: ModelFile, tree: Tree, implied_topics: Collection[str] = ()) -> ModelFile:
    """Return `model` with each label's path in `tree` added to its metadata.

    `implied_topics` are those that were trained only through their subtopics.
    """
    paths = {}
    for label in model.meta["topics"]:
        with suppress(NewsmillError):
            # A model trained in a corpus already has keys. A key missing from `tree` must not be resolved as another
            # topic's keyword.
            key = model.meta["paths"][label][0] if label in model.meta.get("paths", ()) else None
            key = key or tree.resolve_key(label, model.language)
            if key in tree.topics:
                paths[label] = [key, *tree.get_ancestors(key)]
    if not paths:
        raise NewsmillError(
            f"None of the model's labels, such as \"{model.meta['topics'][0]}\", names a topic of the corpus's tree. "
            "Add them with `newsmill tree import`, or keep the model in a file."
        )
    implied_topics = sorted(implied_topics or model.meta.get("implied", ()))
    return replace(model, meta={**model.meta, "paths": paths, "implied": implied_topics})


class TreeMappedModel:
    def __init__(self, model_file: ModelFile) -> None:
        self.model = restore_model(model_file)
        paths = model_file.meta.get("paths") or {label: [label] for label in self.model.topics}
        self.key_by_label: dict[str, str] = {label: path[0] for label, path in paths.items()}
        self._former_ancestors: dict[str, list[str]] = {path[0]: path[1:] for path in paths.values()}
        self.known_topics = frozenset(self._former_ancestors)
        # A model trained only on football cannot exclude sport for an article on tennis.
        self.fully_known_topics = self.known_topics - set(model_file.meta.get("implied", ()))
        neighbour_topics = model_file.meta.get("neighbour_topics")
        self._neighbours = (
            CorpusNeighbours.from_arrays(model_file.arrays, neighbour_topics) if neighbour_topics else None
        )
        self.get_neighbours = lru_cache(maxsize=1)(self._reindex_neighbours)

    @classmethod
    def load(cls, data: bytes) -> TreeMappedModel:
        return cls(unpack_model(data, "topics"))

    def _reindex_neighbours(self, tree: Tree, language: str) -> CorpusNeighbours | None:
        return self._neighbours.reindex_topics(list_topic_versions(tree, language)) if self._neighbours else None

    def predict(self, texts: Sequence[Text], starter_scores: Sequence[Mapping[str, float]]) -> list[Prediction]:
        if isinstance(self.model, Classifier):
            return self.model.predict(texts, starter_scores)
        return self.model.predict(texts)

    def resolve_topics(self, prediction: Prediction, tree: Tree) -> dict[str, float]:
        """Return the scores of the topics that `prediction` assigns, by key in the current `tree`."""
        scores, assigned_keys = {}, set()
        for rank, (label, score) in enumerate(zip(prediction.ranking, prediction.scores, strict=True)):
            if (key := self.key_by_label.get(label)) and key in tree.topics and key not in scores:
                scores[key] = score
                if rank < prediction.assigned_count:
                    assigned_keys.add(key)
        # A moved topic must not imply the parent that it had at training time.
        moved_keys = {
            key for key in assigned_keys if set(self._former_ancestors[key]).difference(tree.get_ancestors(key))
        }
        former_ancestors = {ancestor for key in moved_keys for ancestor in self._former_ancestors[key]}
        current_ancestors = {
            ancestor for key in assigned_keys - former_ancestors for ancestor in tree.get_ancestors(key)
        }
        return self._resolve_ties(
            {key: scores[key] for key in assigned_keys - (former_ancestors - current_ancestors)}, scores, tree
        )

    def _resolve_ties(
        self, assigned_scores: dict[str, float], scores: dict[str, float], tree: Tree
    ) -> dict[str, float]:
        """Replace sibling topics that have tied scores with their parent."""
        children_by_parent = defaultdict(list)
        for key, score in scores.items():
            if score > _TIE_MARGIN and (parent := tree.topics[key].parent):
                children_by_parent[parent].append(key)
        for parent, children in children_by_parent.items():
            if len(children) > 1 and scores[children[0]] < min(_MAX_TIE_SCORE, scores[children[1]] + _TIE_MARGIN):
                combined_score = min(round(sum(scores[child] for child in children), 3), 1)
                score = scores.get(parent, 0) if parent in self.known_topics else combined_score
                if score >= THRESHOLD:
                    assigned_scores = {
                        key: topic_score for key, topic_score in assigned_scores.items() if key not in children
                    } | {parent: score}
        return assigned_scores
