"""Runs stages on input that is not stored in the corpus, with the corpus's resources."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from newsmill.jobs.engine.batch import Batch
from newsmill.jobs.engine.resource_cache import ActiveResources
from newsmill.jobs.pipeline import get_stage
from newsmill.records import Layer


@dataclass(frozen=True, slots=True)
class InMemoryBatch(Batch):
    """A batch that computes each layer on first access by running its stage, and stores nothing."""

    results_by_stage: dict[str, list[Any]]

    @classmethod
    def from_layer[T](cls, resources: ActiveResources, layer: Layer[T], values: list[T]) -> Self:
        """Create a batch whose `layer` is `values`. Only that layer and those downstream of it can be read."""
        return cls(resources.db, [0] * len(values), resources, lambda: None, {layer.stage: values})

    def iter_layer[T](self, layer: Layer[T]) -> Iterator[T]:
        if layer.stage not in self.results_by_stage:
            self.results_by_stage[layer.stage] = list(get_stage(layer.stage).load().run(self))
        return iter(self.results_by_stage[layer.stage])
