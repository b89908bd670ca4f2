"""Loading of the corpus's active topic tree."""

from functools import lru_cache

from sqlalchemy import Connection

from newsmill.store import resources
from newsmill.topics.taxonomy.tree import Tree, load_shipped_tree


def load_active_tree(db: Connection) -> Tree:
    """Return the corpus's custom tree, or the shipped tree if it has none."""
    resource_id = resources.get_resource_id(resources.read_active_resource_ids(db), "tree", resources.ALL_LANGUAGES)
    return load_shipped_tree() if resource_id is None else parse_tree(resources.read_resource_data(db, resource_id))


# Models are cached by the identity of their tree.
parse_tree = lru_cache(maxsize=1)(Tree.load)
