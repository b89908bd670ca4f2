"""Gives each article of a page family one current page, whatever the order in which its revisions arrived.

Unrelated texts under one URL are split into separate pages. Of the pages that hold one article, such as its http and
https URLs, all but the one with the newest revision are marked as replaced.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import batched, chain, count
from operator import attrgetter

from sqlalchemy import Connection

from newsmill.clean import clean
from newsmill.clean.reasons import RejectionReason
from newsmill.formats.jsonlines import parse_row
from newsmill.masking import remove_credentials
from newsmill.records import CLEAN, Page, Rejected, RevisionAnalysis, TextSignature
from newsmill.store import layers, work_queue
from newsmill.store.connection import sanitise_text
from newsmill.store.ingest import families as family_store
from newsmill.store.ingest.families import Member, Revision

_REVISIONS_PER_STEP = 100
_LISTING_LIKE_REASONS = (RejectionReason.LISTING, RejectionReason.FORUM_THREAD, RejectionReason.SITE_PAGE)
type ArticleRevisions = list[Revision]  # The revisions of one article, in the order of their first capture.


def resolve_families(
    db: Connection, page_ids: Sequence[int], clean_version: int, reset_timeout: Callable[[], None]
) -> None:
    """Resolve the families of `page_ids`, which the caller has claimed for cleaning and not yet read. Commits.

    A family may have any number of revisions, so `reset_timeout` is called after each `_REVISIONS_PER_STEP` of them.
    """
    while families := family_store.find_families(db, page_ids):
        member_ids = [member.page_id for member in chain.from_iterable(families)]
        _analyse_revisions(db, member_ids, clean_version, reset_timeout)
        work_queue.lock_pages(db, member_ids)
        # Until the lock was acquired, other workers could add pages and revisions.
        if family_store.find_families(db, page_ids) == families and not _list_unanalysed(db, member_ids, clean_version):
            changed_ids = set(chain.from_iterable(_resolve_family(db, members, reset_timeout) for members in families))
            work_queue.enqueue_pages(db, [CLEAN.stage], sorted(changed_ids.difference(page_ids)))
            db.commit()
            return
        db.rollback()


def read_article_revisions(db: Connection, page_id: int) -> Iterator[Page]:
    """Yield the revisions of `page_id` that `resolve_families` classified as articles, newest first."""
    for revision in sorted(_select_article_revisions(family_store.list_revisions(db, [page_id])), reverse=True):
        yield from family_store.read_revision_pages(db, [revision])


def _list_unanalysed(db: Connection, page_ids: Sequence[int], clean_version: int) -> list[Revision]:
    return [
        revision
        for revision in family_store.list_revisions(db, page_ids)
        if revision.analysis is None or revision.analysis.clean_version != clean_version
    ]


def _analyse_revisions(
    db: Connection, page_ids: Sequence[int], clean_version: int, reset_timeout: Callable[[], None]
) -> None:
    """Store the missing analyses. Each batch is committed, so a retry after a crash resumes."""
    for batch in batched(_list_unanalysed(db, page_ids, clean_version), _REVISIONS_PER_STEP):
        pages = list(family_store.read_revision_pages(db, batch))
        if len(pages) < len(batch):
            continue  # Another worker has moved a revision.
        analysed_revisions = [
            revision._replace(analysis=_analyse_page(page, clean_version))
            for revision, page in zip(batch, pages, strict=True)
        ]
        work_queue.lock_pages(db, [revision.page_id for revision in batch])
        family_store.save_analyses(db, analysed_revisions)
        db.commit()
        reset_timeout()


def _analyse_page(page: Page, clean_version: int) -> RevisionAnalysis:
    from newsmill.duplicates.revisions import compute_signature  # Imports numba, which cleaning JSON does not need.

    if isinstance(result := clean(page), Rejected):
        return RevisionAnalysis(clean_version, is_listing=result.reason in _LISTING_LIKE_REASONS)
    url = parse_row(page.body, page.url).get("url") if page.content_type.startswith("application/json") else None
    fragment = sanitise_text(url).strip().partition("#")[2] if isinstance(url, str) else ""
    fragment = remove_credentials(f"?{fragment}")[1:]  # A fragment may have parameters, as a query does.
    return RevisionAnalysis(clean_version, compute_signature(result), fragment=fragment)


def _get_signature(revision: Revision) -> TextSignature | None:
    return revision.analysis.signature if revision.analysis else None


def _select_article_revisions(revisions: Sequence[Revision]) -> list[Revision]:
    article_revisions = list(filter(_get_signature, revisions))
    # Among the many revisions of a front page, a few are misclassified as articles.
    listing_count = sum(revision.analysis.is_listing for revision in revisions if revision.analysis)
    return article_revisions if len(article_revisions) >= listing_count else []


def _group_revisions(revisions: Sequence[Revision]) -> list[ArticleRevisions]:
    """Group the `revisions` that are articles by article, in the order of their first capture."""
    from newsmill.duplicates.revisions import group_by_article

    article_revisions = sorted(_select_article_revisions(revisions), key=lambda item: (item.first_seen, item.digest))
    groups = group_by_article(list(filter(None, map(_get_signature, article_revisions))))
    return [[article_revisions[index] for index in group] for group in groups]


def _select_retained_articles(db: Connection, articles: Sequence[ArticleRevisions]) -> dict[int, int]:
    """Return for each page the index of the article that stays on it.

    That is the one in its clean layer, whose topics a user may have corrected, or else the first.
    """
    from newsmill.duplicates.revisions import compute_signature, is_same_article

    indices_by_page: defaultdict[int, dict[TextSignature | None, int]] = defaultdict(dict)
    for index, revisions in enumerate(articles):
        for revision in revisions:
            indices_by_page[revision.page_id][_get_signature(revision)] = index
    mixed_ids = [page_id for page_id, indices in indices_by_page.items() if len(set(indices.values())) > 1]
    retained_indices = {page_id: min(indices.values()) for page_id, indices in indices_by_page.items()}
    for page_id, article in layers.read_layer(db, CLEAN, mixed_ids).items() if mixed_ids else ():
        signature, indices = compute_signature(article), indices_by_page[page_id]
        matches = (index for other, index in indices.items() if other and is_same_article(signature, other))
        retained_indices[page_id] = indices.get(signature, next(matches, retained_indices[page_id]))
    return retained_indices


def _iter_fragments(articles: Sequence[ArticleRevisions]) -> Iterator[str]:
    """Yield a distinct URL suffix for each of `articles`: its own fragment, or else a hash for all but the first."""
    used_fragments = set()
    for first_revision, *_ in articles:
        fragment = first_revision.analysis.fragment if first_revision.analysis and len(articles) > 1 else ""
        if fragment in used_fragments:
            fragment = first_revision.digest.hex()[:12]
        used_fragments.add(fragment)
        yield fragment and f"#{fragment}"


def _split_pages(
    db: Connection, articles: Sequence[ArticleRevisions], base_urls: dict[int, str], reset_timeout: Callable[[], None]
) -> tuple[list[ArticleRevisions], set[int]]:
    """Move revisions until each page holds one article, and add the new pages to `base_urls`.

    Return `articles` with their new page ids, and the ids of the pages whose revisions changed.
    """
    retained_indices = _select_retained_articles(db, articles)
    target_ids = {(index, base_urls[page_id]): page_id for page_id, index in retained_indices.items()}
    last_seen_by_page = {item.page_id: item.last_seen for item in sorted(chain(*articles), key=attrgetter("last_seen"))}
    moved_articles, changed_ids = [list(revisions) for revisions in articles], set()
    move_counter = count(1)
    for index, revisions in enumerate(moved_articles):
        for revision_index, revision in enumerate(revisions):
            if retained_indices[revision.page_id] == index:
                continue
            base_url = base_urls[revision.page_id]
            if (target_id := target_ids.get((index, base_url))) is None:
                target_id = target_ids[index, base_url] = family_store.create_split_page(db, revision)
                base_urls[target_id] = base_url
            family_store.move_revision(db, revision, target_id)
            if revision.last_seen == last_seen_by_page[revision.page_id]:
                family_store.move_continuations(db, revision, target_id)
            revisions[revision_index] = revision._replace(page_id=target_id)
            changed_ids |= {revision.page_id, target_id}
            if next(move_counter) % _REVISIONS_PER_STEP == 0:
                reset_timeout()
    return moved_articles, changed_ids


def _resolve_family(db: Connection, members: Sequence[Member], reset_timeout: Callable[[], None]) -> set[int]:
    """Store the state of each page of one family, and return the ids of those that must be cleaned again."""
    old_members: Mapping[int, Member] = {member.page_id: member for member in members}
    base_urls = {member.page_id: member.base_url for member in members}
    articles = _group_revisions(family_store.list_revisions(db, old_members))
    articles, changed_ids = _split_pages(db, articles, base_urls, reset_timeout)
    new_members, successor_ids = list[Member](), dict[int, int]()
    for revisions, fragment in zip(articles, _iter_fragments(articles), strict=True):
        newest_id = max(
            revisions, key=lambda item: (item.last_seen, _rank_url(base_urls[item.page_id]), item.digest, item.page_id)
        ).page_id
        for page_id in {revision.page_id for revision in revisions}:
            member = Member(page_id, base_urls[page_id] + fragment, base_urls[page_id], page_id != newest_id)
            if member != old_members.get(page_id):
                new_members.append(member)
                successor_ids |= {page_id: newest_id} if member.is_replaced else {}
    family_store.save_members(db, new_members)
    family_store.move_corrections(db, successor_ids)
    new_ids = [member.page_id for member in new_members]
    layers.invalidate_digests(db, CLEAN.stage, new_ids)  # The indexes hold the URL.
    return changed_ids.union(new_ids)


def _rank_url(url: str) -> tuple[bool, str]:
    return url.startswith("https:"), url
