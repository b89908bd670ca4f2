"""Article extraction from pages."""

from newsmill.clean.text import restore_letters
from newsmill.records import Article, Page, Rejected


def clean(page: Page, *, is_continuation: bool = False) -> Article | Rejected:
    """Return the article in `page`, which holds HTML or a JSON object, or the reason for rejecting it.

    `is_continuation` marks the second or a later page of an article.
    """
    # Imported lazily, so that importing this package or reading JSON does not load numba.
    if page.content_type.startswith("application/json"):
        from newsmill.clean.preextracted import read_preextracted_article

        return restore_letters(read_preextracted_article(page))
    from newsmill.clean.extraction import extract_article
    from newsmill.clean.model import load_shipped_model

    return restore_letters(extract_article(page, load_shipped_model(), is_continuation))
