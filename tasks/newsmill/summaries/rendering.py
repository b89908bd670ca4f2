"""Renders a digest as terminal text or Markdown, escaping all crawled content."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from newsmill.messages import sanitise_terminal_text
from newsmill.summaries.stories import Digest, Link, Story

_MARKUP = re.compile(r"[\\`*_{}\[\]<>#|~&$@!]|:(?=\S)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")


def _escape_markdown(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", sanitise_terminal_text(text)))


def _format_link(text: str, link: Link) -> str:
    if not link.url.lower().startswith(("http://", "https://")):
        return _escape_markdown(text)
    url = re.sub(r"&(?=#?\w+;)", "&amp;", quote(link.url, safe="%/:?#=&@+,;!$*~"))
    return f"[{_escape_markdown(text)}]({url})"


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _format_heading(digest: Digest) -> str:
    count_text = f"{'the newest ' if digest.is_truncated else ''}{_format_count(digest.article_count, 'article')}"
    return f"{digest.topic or 'What happened'}, {digest.since} to {digest.until} ({count_text})"


def _format_coverage(story: Story) -> str:
    date_text = story.first_day if story.first_day == story.last_day else f"{story.first_day} to {story.last_day}"
    return f"{date_text}, {_format_count(story.article_count, 'article')} on {_format_count(story.site_count, 'site')}"


def render_text(digest: Digest) -> Iterator[str]:
    yield sanitise_terminal_text(_format_heading(digest))
    for rank, story in enumerate(digest.stories, 1):
        yield from ("", f"{rank}. {sanitise_terminal_text(story.title)}", f"   {_format_coverage(story)}")
        yield from (f"   - {sanitise_terminal_text(excerpt.text)} ({excerpt.source.day})" for excerpt in story.excerpts)
        yield from (f"   {link.day} {sanitise_terminal_text(link.url)}" for link in story.links)


def render_markdown(digest: Digest) -> Iterator[str]:
    yield f"# {_escape_markdown(_format_heading(digest))}"
    for rank, story in enumerate(digest.stories, 1):
        yield from ("", f"## {rank}. {_escape_markdown(story.title)}", "", f"*{_format_coverage(story)}*", "")
        yield from (
            f"- {_escape_markdown(excerpt.text)} ({_format_link(str(excerpt.source.day), excerpt.source)})"
            for excerpt in story.excerpts
        )
        yield from ("", " · ".join(_format_link(f"{link.host}, {link.day}", link) for link in story.links))
