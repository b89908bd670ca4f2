"""The current reason for which a source yields no articles, derived from its most recently enqueued pages."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, exists, func, select, true

from newsmill.clean.reasons import WALL_REASONS, RejectionReason
from newsmill.store.ingest.pages import FIRST_STAGE
from newsmill.store.ingest.sources import IS_PAGE_LINK, IS_VISIBLE
from newsmill.store.tables import layers, links, pages, sources, work

_MAX_SCANNED_LINKS, _MAX_OUTCOMES, _RECENT_OUTCOME_COUNT, _MIN_WALL_COUNT = 2000, 50, 10, 3
# These walls cover a whole site, whereas a paywall or a refusal may concern a single article.
SITE_WIDE_WALLS = (RejectionReason.CONSENT_WALL, RejectionReason.INTERSTITIAL)
_WALL_PREFIXES = (*WALL_REASONS, "HTTP 401", "HTTP 402", "HTTP 403", "HTTP 429", "HTTP 451")
_NON_ARTICLE_REASONS = (
    RejectionReason.LISTING,
    RejectionReason.VIDEO_ITEM,
    RejectionReason.REPLACED,
    RejectionReason.FORUM_THREAD,
    RejectionReason.SITE_PAGE,
)


@dataclass(frozen=True, slots=True)
class Diagnosis:
    reason: str
    example_url: str | None

    @property
    def is_wall(self) -> bool:
        return self.reason.startswith(_WALL_PREFIXES)


@dataclass(frozen=True, slots=True)
class PageOutcome:
    queued_at: datetime  # The time of the poll that enqueued the link.
    diagnosis: Diagnosis | None  # None for an article.


def read_page_outcomes(db: Connection) -> dict[int, list[PageOutcome]]:
    """Return the outcomes of each visible source's most recently enqueued pages, newest first, by source id."""
    fetched_links = (
        select(links)
        .where(links.c.source_id == sources.c.id, IS_PAGE_LINK, links.c.fetched_at.is_not(None))
        .where(links.c.dropped_pattern.is_(None))
        .order_by(links.c.fetched_at.desc())
        .limit(_MAX_SCANNED_LINKS)
        .correlate(sources)
        .subquery("fetched_links")
    )
    sample = (
        select(fetched_links)
        .order_by(fetched_links.c.queued_at.desc(), fetched_links.c.priority, fetched_links.c.fetched_at.desc())
        .limit(_MAX_OUTCOMES)
        .lateral("sample")
    )
    is_cleaned = layers.c.page_id.is_not(None) & ~exists().where(
        work.c.stage == FIRST_STAGE, work.c.page_id == pages.c.id
    )
    reason = func.coalesce(sample.c.error_message, layers.c.rejection_reason)
    query = (
        select(sources.c.id, sample.c.url, sample.c.queued_at, reason.label("reason"))
        .join_from(sources, sample, true())
        .outerjoin(pages, pages.c.key == sample.c.page_key)
        .outerjoin(layers, (layers.c.page_id == pages.c.id) & (layers.c.stage == FIRST_STAGE))
        .where(IS_VISIBLE, sample.c.error_message.is_not(None) | is_cleaned)
        .where(reason.is_(None) | reason.not_in(_NON_ARTICLE_REASONS) | sample.c.has_temporary_redirect)
        .order_by(sample.c.queued_at.desc(), sample.c.fetched_at.desc())
    )
    outcomes = defaultdict(list)
    for row in db.execute(query):
        outcomes[row.id].append(PageOutcome(row.queued_at, Diagnosis(row.reason, row.url) if row.reason else None))
    return dict(outcomes)


def _get_most_common(diagnoses: Sequence[Diagnosis]) -> Diagnosis:
    reason_counts = Counter(diagnosis.reason for diagnosis in diagnoses)
    return max(diagnoses, key=lambda diagnosis: reason_counts[diagnosis.reason])


def _list_walls(outcomes: Sequence[PageOutcome]) -> list[Diagnosis]:
    return [outcome.diagnosis for outcome in outcomes if outcome.diagnosis and outcome.diagnosis.is_wall]


def diagnose_pages(outcomes: Sequence[PageOutcome]) -> Diagnosis | None:
    """Return the wall or the failure that the last poll with new pages met, or None if it yielded enough articles."""
    new_outcomes = [outcome for outcome in outcomes if outcome.queued_at == outcomes[0].queued_at]
    failures, walls = [outcome.diagnosis for outcome in new_outcomes if outcome.diagnosis], _list_walls(new_outcomes)
    has_article = len(failures) < len(new_outcomes)
    if not has_article and (site_walls := [wall for wall in walls if wall.reason.startswith(SITE_WIDE_WALLS)]):
        return _get_most_common(site_walls)
    # A poll with few new pages and no article is judged together with the preceding ones.
    sample = new_outcomes if has_article else outcomes[: max(len(new_outcomes), _RECENT_OUTCOME_COUNT)]
    is_majority = 2 * len(sampled_walls := _list_walls(sample)) > len(sample)
    if len(walls) == len(new_outcomes) > 1 or (walls and is_majority and len(sampled_walls) >= _MIN_WALL_COUNT):
        return _get_most_common(walls)
    other_failures = [failure for failure in failures if not failure.is_wall]
    return _get_most_common(other_failures) if other_failures and not has_article else None
