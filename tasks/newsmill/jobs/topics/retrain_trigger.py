"""Detection of enough new labels to retrain before the weekly schedule."""

from newsmill.settings import read_settings
from newsmill.store.connection import connect
from newsmill.store.topics.labels import count_labelled_stories
from newsmill.store.topics.retrainings import get_last_labelled_counts

_MIN_NEW_LABELS, _MIN_GROWTH_RATIO = 50, 0.25


def find_languages_to_retrain() -> dict[str, int]:
    """Return the number of new labelled articles of each language that reaches the retraining threshold.

    The threshold is `NEWSMILL_RETRAIN_LABELS`, or 25% growth (at least 50 articles) if that is lower.
    """
    with connect() as db:
        current_counts, previous_counts = count_labelled_stories(db), get_last_labelled_counts(db)
    max_threshold, new_label_counts = read_settings().retrain_labels, {}
    for language, current_count in current_counts.items():
        previous_count = previous_counts.get(language, 0)
        if current_count - previous_count >= min(
            max(_MIN_NEW_LABELS, _MIN_GROWTH_RATIO * previous_count), max_threshold
        ):
            new_label_counts[language] = current_count - previous_count
    return new_label_counts
