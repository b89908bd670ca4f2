"""Decides whether a run succeeded from the counts that its tasks returned."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping

from newsmill.errors import NewsmillError

log = logging.getLogger(__name__)


def check_run_counts(counts: Mapping[str, Iterable[Mapping[str, int]] | None]) -> dict[str, dict[str, int]]:
    """Sum each task's `counts` over its shards, and raise `NewsmillError` if a task failed for most of its items.

    A task counts each item once: as `done`, `failed` or `rejected: <reason>`. Other keys are only logged.
    """
    totals = {task: sum(map(Counter, shards or ()), Counter[str]()) for task, shards in counts.items()}
    error_messages = []
    for task, total in totals.items():
        log.info("%s: %s", task, dict(total) or "nothing to do")
        item_count = sum(
            count for key, count in total.items() if key in ("done", "failed") or key.startswith("rejected: ")
        )
        if total["failed"] * 2 > item_count:
            error_messages.append(f"{task} failed for {total['failed']} of {item_count}")
    if error_messages:
        raise NewsmillError(f"{'; '.join(error_messages)}. `newsmill status` shows the errors.")
    return {task: dict(total) for task, total in totals.items()}
