"""Loading and caching of the stored models, vocabularies and topic trees."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.store.resources import ActiveResourceIds, get_resource_id, read_active_resource_ids, read_resource_data


class ResourceError(NewsmillError):
    """A stored resource cannot be deserialised. It fails the task, since no article is the cause."""


class ResourceCache:
    """The last loaded resource of each kind and language. A task or a web server keeps one for its corpus."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str], tuple[int, Any]] = {}

    def load[T](
        self, db: Connection, kind: str, language: str, resource_id: int, deserialise: Callable[[bytes], T]
    ) -> T:
        """Return the resource `resource_id`, reading it and calling `deserialise` only on a cache miss."""
        key = (kind, language)
        if key not in self._entries or self._entries[key][0] != resource_id:
            data = read_resource_data(db, resource_id)
            try:
                self._entries[key] = (resource_id, deserialise(data))
            except Exception as error:
                raise ResourceError(f"The stored {kind} {resource_id} cannot be loaded: {error}") from error
        resource: T = self._entries[key][1]
        return resource


@dataclass(frozen=True, slots=True)
class ActiveResources:
    """A snapshot of the active resources for one language, which are loaded on demand."""

    db: Connection
    language: str
    active_ids: ActiveResourceIds
    cache: ResourceCache

    @classmethod
    def read(cls, db: Connection, language: str, cache: ResourceCache | None = None) -> Self:
        """Read which resources are active. Pass `cache` to reuse the resources that earlier snapshots loaded."""
        return cls(db, language, read_active_resource_ids(db), cache or ResourceCache())

    def has_resource(self, kind: str) -> bool:
        return get_resource_id(self.active_ids, kind, self.language) is not None

    def load[T](self, kind: str, deserialise: Callable[[bytes], T]) -> T | None:
        """Return the active resource of `kind`, or None if the corpus has none for this language."""
        resource_id = get_resource_id(self.active_ids, kind, self.language)
        return None if resource_id is None else self.cache.load(self.db, kind, self.language, resource_id, deserialise)
