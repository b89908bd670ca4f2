"""Selection of the training and holdout articles for a retraining."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from newsmill.topics.taxonomy.tree import Tree

MIN_ARTICLES = 20  # Applies to the total, and to the articles outside the current model's training set.
_MAX_HOLDOUT_ARTICLES = 2000
# Bounds on an article's cost in the word budget. The upper one is about what the classifier reads.
_MIN_ARTICLE_WORDS, _MAX_ARTICLE_WORDS = 150, 1500
_RECENT_BUDGET_FRACTION, _RARE_TOPIC_THRESHOLD = 0.8, 200


class LabelledArticle(NamedTuple):
    page_id: int
    topics: frozenset[str]


def select_within_budget(
    articles_newest_first: Iterable[tuple[LabelledArticle, int]], max_words: int
) -> list[LabelledArticle]:
    """Select the newest articles, then older ones on rare topics, up to `max_words` in total.

    `articles_newest_first` pairs each article with its word count. The result is ordered oldest first.
    """
    selected_articles, topic_counts, total_words = [], Counter[str](), 0
    for article, word_count in articles_newest_first:
        if total_words < _RECENT_BUDGET_FRACTION * max_words or any(
            topic_counts[topic] < _RARE_TOPIC_THRESHOLD for topic in article.topics
        ):
            total_words += min(max(word_count, _MIN_ARTICLE_WORDS), _MAX_ARTICLE_WORDS)
            if total_words > max_words:
                break
            selected_articles.append(article)
            topic_counts.update(article.topics)
    return selected_articles[::-1]


def select_holdout_ids(articles: Sequence[LabelledArticle], training_page_ids: Collection[int]) -> list[int]:
    """Return the page ids of the newest articles that are not in `training_page_ids`.

    At most half of the unseen articles are held out, so that the candidate model is trained on new data too.
    """
    unseen_ids = [article.page_id for article in articles if article.page_id not in training_page_ids]
    holdout_size = min(len(unseen_ids) // 2, len(articles) // 5, _MAX_HOLDOUT_ARTICLES)
    return unseen_ids[-holdout_size:] if len(unseen_ids) >= MIN_ARTICLES else []


def compute_min_examples(article_count: int) -> int:
    """Return the number of examples that a topic needs to be trainable.

    It grows with `article_count`: in a large corpus, few tags mean that most articles on the topic are untagged.
    """
    return min(max(article_count // 200, 5), 20)


def find_trainable_topics(articles: Sequence[LabelledArticle]) -> frozenset[str]:
    counts = Counter(topic for article in articles for topic in article.topics)
    return frozenset(topic for topic, count in counts.items() if count >= compute_min_examples(len(articles)))


def has_separable_topics(articles: Sequence[LabelledArticle]) -> bool:
    """Return whether there are two trainable topics, and enough negative examples for at least one."""
    topics, min_examples = find_trainable_topics(articles), compute_min_examples(len(articles))
    return len(topics) > 1 and any(
        sum(topic not in article.topics for article in articles) >= min_examples for topic in topics
    )


def find_implied_topics(articles: Sequence[LabelledArticle], tree: Tree) -> frozenset[str]:
    """Return the trainable topics that have too few examples outside their trainable subtopics."""
    topics, direct_counts = find_trainable_topics(articles), Counter[str]()
    for article in articles:
        article_topics = article.topics & topics
        direct_counts.update(article_topics.difference(tree.topics[topic].parent for topic in article_topics))
    return frozenset(topic for topic in topics if direct_counts[topic] < compute_min_examples(len(articles)))
