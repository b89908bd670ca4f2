"""Reads a user's text sample, and selects the topics that describe it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from newsmill.errors import NewsmillError
from newsmill.formats.subtitles import extract_speech
from newsmill.formats.text_files import get_display_name, read_lines
from newsmill.records import Assignment
from newsmill.topics.taxonomy.tree import Tree

_MAX_SAMPLE_CHARACTERS = 20_000_000
_PASSAGE_WORDS, _MAX_PASSAGES = 200, 1000
_MIN_COVERAGE, _MIN_TOPIC_FRACTION, _MIN_LIFT = 0.9, 0.05, 1.5
_LETTER = re.compile(r"[^\W\d_]")


def read_sample(path: Path) -> list[str]:
    """Return the spoken lines of the text, transcript or subtitles at `path`, with normalised whitespace."""
    lines, character_count = list[str](), 0
    for line in read_lines(path):
        if (character_count := character_count + len(line)) > _MAX_SAMPLE_CHARACTERS:
            raise NewsmillError(
                f"{get_display_name(path)} exceeds {_MAX_SAMPLE_CHARACTERS:,} characters. Use a shorter sample."
            )
        if "\0" in line or (not lines and line.startswith('{"')):
            raise NewsmillError(f"{get_display_name(path)} is not plain text. Save the sample as a text file.")
        lines.append(line)
    lines = [" ".join(line.replace("_", " ").split()) for line in extract_speech(lines) if _LETTER.search(line)]
    if not lines:
        raise NewsmillError(f"{get_display_name(path)} has no words. Provide a sample of the target text.")
    return lines


def split_passages(lines: Sequence[str]) -> list[str]:
    """Split `lines` into article-length passages, sampled evenly if there are more than `_MAX_PASSAGES`."""
    words = "\n".join(lines).split(" ")
    passage_count = max(len(words) // _PASSAGE_WORDS, 1)
    passage_indices = range(0, passage_count, -(-passage_count // _MAX_PASSAGES))
    return [
        " ".join(words[index * len(words) // passage_count : (index + 1) * len(words) // passage_count])
        for index in passage_indices
    ]


def choose_topics(
    passage_assignments: Sequence[Sequence[Assignment]], corpus_topics: Sequence[Sequence[str]], tree: Tree
) -> dict[str, float]:
    """Return a small set of topics that covers most passages, each with the fraction of passages that have it.

    Of two topics with similar coverage, the narrower is selected. `corpus_topics` has the topics of a sample of the
    corpus. A topic that is about as frequent there would dilute the selection, so it is used only if no topic is
    distinctive.
    """
    passage_topics = [
        topics
        for assignments in passage_assignments
        if (topics := tree.expand_with_ancestors(assignment.topic for assignment in assignments))
    ]
    sample_counts, corpus_counts = (
        Counter(chain(*passage_topics)),
        Counter(chain(*map(tree.expand_with_ancestors, corpus_topics))),
    )
    distinctive_topics = {
        topic
        for topic, count in sample_counts.items()
        if count * len(corpus_topics) >= _MIN_LIFT * corpus_counts[topic] * len(passage_assignments)
    }
    distinctive_topics = {
        topic for topic in distinctive_topics if sample_counts[topic] >= _MIN_TOPIC_FRACTION * len(passage_topics)
    } or set(sample_counts)
    selected_topics: dict[str, float] = {}
    uncovered_passages = passage_topics
    while len(uncovered_passages) > (1 - _MIN_COVERAGE) * len(passage_topics):
        votes = Counter(topic for topics in uncovered_passages for topic in topics & distinctive_topics)
        max_votes = max(votes.values(), default=0)
        if selected_topics and max_votes < max(_MIN_TOPIC_FRACTION * len(passage_topics), 1):
            break
        candidates = sorted(topic for topic, count in votes.items() if count >= _MIN_COVERAGE * max_votes)
        best_topic = max(candidates, key=lambda topic: (len(tree.get_ancestors(topic)), votes[topic]))
        selected_topics[best_topic] = round(sample_counts[best_topic] / len(passage_assignments), 3)
        uncovered_passages = [topics for topics in uncovered_passages if best_topic not in topics]
    return selected_topics
