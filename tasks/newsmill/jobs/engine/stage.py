"""The declaration of a stage and the interface of its code. DAG parsing imports this module, so it must stay light."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Protocol

from newsmill.records import Layer, Rejected

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from newsmill.jobs.engine.batch import Batch


class StageImplementation[T](Protocol):
    """The code of a stage whose layer has type `T`. Each module in `newsmill.jobs.stages` implements it."""

    def run(self, batch: Batch) -> Iterable[T | Rejected]:
        """Return or yield one result for each page of `batch`, in order."""

    @property
    def index(self) -> Callable[[Batch, Mapping[int, T]], None] | None:
        """The function, if any, that writes changed results to query tables in the transaction that stores them."""


@dataclass(frozen=True, slots=True)
class Stage[T = Any]:
    """An entry of the stage list: the layer that a stage writes, its code, and what the layer depends on."""

    layer: Layer[T]
    load: Callable[[], StageImplementation[T]]
    _: KW_ONLY
    version: int  # Increment it when the code or a shipped model changes the results: stored layers become stale.
    upstream: str | None  # The stage may read the layers of this stage and of its ancestors.
    resource_kinds: tuple[str, ...] = ()  # Activating a resource of one of these kinds also makes the layer stale.
    batch_size: int = 500
    shares_model: bool = False  # Its index or later stages use its model, so they rerun even if its result is equal.
    # Called with `version` and all pages locked before any stale layers are enqueued.
    refresh_index: Callable[[Connection, int], None] | None = None

    @property
    def name(self) -> str:
        return self.layer.stage
