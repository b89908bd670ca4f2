"""Topic assignment: the trained model assigns the topics that it was trained on, and the starter model the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from newsmill.lemmas import Lemmatiser, get_shipped_lemmatiser, lemmatise_articles
from newsmill.normalise import split_sentences, tokenise
from newsmill.records import Assignment
from newsmill.topics.examples import LemmatisedArticle, Prediction, Text
from newsmill.topics.label_mapping import TreeMappedModel
from newsmill.topics.starter.features import MAX_LEMMAS
from newsmill.topics.starter.metadata import PageMetadata, match_metadata_topics
from newsmill.topics.starter.model import THRESHOLD, StarterModel, get_starter_model
from newsmill.topics.starter.profiles import embed_articles
from newsmill.topics.taxonomy.keywords import get_keyword_matcher
from newsmill.topics.taxonomy.tree import Tree

# A topic implies its ancestors, so an ancestor is kept only if its score is higher by this margin.
_MIN_ANCESTOR_MARGIN = 0.1
_HIGH_CONFIDENCE_THRESHOLD, _MIN_CATEGORY_SCORE = 0.9, 0.1


def lemmatise_texts(
    texts: Sequence[Text],
    language: str,
    lemmas: Sequence[list[list[str]]] | None = None,
    lemmatiser: Lemmatiser | None = None,
    token_limit: float = math.inf,
) -> list[LemmatisedArticle]:
    """Lemmatise the title and body of each text.

    `lemmas` holds precomputed lemmas for each text's sentences, and `lemmatiser` must be the one that produced them.
    Without `lemmas`, the sentences after the first `token_limit` tokens are skipped.
    """
    lemmatiser = lemmatiser or get_shipped_lemmatiser(language)
    title_lemmas = lemmatiser.lemmatise([tokenise(title, language) for title, _ in texts])
    if lemmas is None:
        tokens = [[tokens for *_, tokens in split_sentences(text, language, token_limit)] for _, text in texts]
        lemmas = lemmatise_articles(lemmatiser, tokens)
    return list(
        map(
            LemmatisedArticle,
            texts,
            title_lemmas,
            (list(chain.from_iterable(sentences)) for sentences in lemmas),
            strict=True,
        )
    )


def add_metadata(
    articles: Sequence[LemmatisedArticle], pages: Sequence[PageMetadata], tree: Tree, language: str
) -> list[LemmatisedArticle]:
    topic_lists = match_metadata_topics(pages, get_keyword_matcher(tree, language))
    return [article._replace(metadata_topics=topics) for article, topics in zip(articles, topic_lists, strict=True)]


def _filter_by_threshold(ranking: Sequence[Assignment]) -> list[Assignment]:
    return [assignment for assignment in ranking if assignment.score >= THRESHOLD]


@dataclass(frozen=True)
class TopicAssigner:
    tree: Tree
    language: str
    trained_model: TreeMappedModel | None = None

    @property
    def _starter_model(self) -> StarterModel:
        return get_starter_model(self.tree, self.language)

    def _run_models(self, articles: Sequence[LemmatisedArticle]) -> tuple[list[list[Assignment]], list[Prediction]]:
        """Return the starter model's rankings, and the trained model's predictions if there is one."""
        starter_model, texts = self._starter_model, [article.text for article in articles]
        embeddings = embed_articles(texts, self.language)
        scores = starter_model.score_topics(articles, embeddings)
        if not (self.trained_model and articles):
            return starter_model.rank_topics(scores), []
        predictions = self.trained_model.predict(texts, starter_model.list_scores_by_key(scores))
        if neighbours := self.trained_model.get_neighbours(self.tree, self.language):
            scores = neighbours.smooth_scores(scores, embeddings)
        return starter_model.rank_topics(scores), predictions

    def assign_topics(self, articles: Sequence[LemmatisedArticle]) -> list[list[Assignment]]:
        """Return each article's topics in descending order of score."""
        rankings, predictions = self._run_models(articles)
        assignments = []
        for index, ranking in enumerate(rankings):
            topics = _filter_by_threshold(ranking)
            if self.trained_model:
                trained_scores = self._filter_out_of_domain_topics(
                    self.trained_model.resolve_topics(predictions[index], self.tree), topics, ranking
                )
                topics = [
                    *map(Assignment, trained_scores, trained_scores.values(), strict=True),
                    *self._filter_starter_topics(self.trained_model, trained_scores, topics),
                ]
            assignments.append(self._remove_implied_ancestors(topics))
        return assignments

    @cached_property
    def _known_categories(self) -> set[str]:
        return self.tree.expand_with_ancestors(
            self.trained_model.known_topics if self.trained_model else ()
        ).intersection(self.tree.get_children())

    def _filter_out_of_domain_topics(
        self, trained_scores: dict[str, float], starter_topics: list[Assignment], ranking: list[Assignment]
    ) -> dict[str, float]:
        """Drop low-confidence topics from `trained_scores` if the article's category was absent from training.

        The trained model assigns its nearest topic to such an article, which the starter model can detect.
        """
        if not starter_topics or self.tree.get_top_category(starter_topics[0].topic) in self._known_categories:
            return trained_scores
        ranked_categories = {
            self.tree.get_top_category(assignment.topic)
            for assignment in ranking
            if assignment.score >= _MIN_CATEGORY_SCORE
        }
        return {
            key: score
            for key, score in trained_scores.items()
            if score >= _HIGH_CONFIDENCE_THRESHOLD or self.tree.get_top_category(key) in ranked_categories
        }

    def _filter_starter_topics(
        self, trained_model: TreeMappedModel, trained_scores: dict[str, float], starter_topics: list[Assignment]
    ) -> list[Assignment]:
        """Return the `starter_topics` that `trained_model` neither knows nor excludes by rejecting an ancestor."""
        accepted_topics = self.tree.expand_with_ancestors(trained_scores)
        return [
            assignment
            for assignment in starter_topics
            if assignment.topic not in trained_model.known_topics
            and assignment.topic not in accepted_topics
            and trained_model.fully_known_topics.intersection(self.tree.get_ancestors(assignment.topic))
            <= accepted_topics
        ]

    def _remove_implied_ancestors(self, assignments: list[Assignment]) -> list[Assignment]:
        def is_implied(assignment: Assignment) -> bool:
            return any(
                other_assignment.is_starter == assignment.is_starter
                and other_assignment.score > assignment.score - _MIN_ANCESTOR_MARGIN
                and assignment.topic in self.tree.get_ancestors(other_assignment.topic)
                for other_assignment in assignments
            )

        return sorted(
            (assignment for assignment in assignments if not is_implied(assignment)),
            key=lambda assignment: (-assignment.score, assignment.topic),
        )

    def explain(self, article: LemmatisedArticle, topic: str, limit: int = 10) -> list[str]:
        """Return up to `limit` words that support `topic`, from the model that is responsible for it."""
        if self.trained_model:
            for keys in (
                {topic},
                self.tree.get_subtree(topic) if topic in self._predict_trained_topics(article) else (),
            ):
                ranking = [
                    *self._run_models([article])[1][0].ranking,
                    *self.trained_model.key_by_label,
                ]
                if label := next(
                    (label for label in ranking if self.trained_model.key_by_label.get(label) in keys), None
                ):
                    return self.trained_model.model.explain(article.text, label, limit)
        return self._starter_model.explain(article, topic, limit)

    def _predict_trained_topics(self, article: LemmatisedArticle) -> set[str]:
        return self.tree.expand_with_ancestors(
            assignment.topic for assignment in self.assign_topics([article])[0] if not assignment.is_starter
        )


@dataclass(frozen=True, slots=True)
class StarterPredictor:
    """Adapts the starter model to the `Predictor` protocol."""

    tree: Tree
    language: str

    def _build_inputs(self, texts: Sequence[Text], pages: Sequence[PageMetadata]) -> list[LemmatisedArticle]:
        articles = lemmatise_texts(texts, self.language, token_limit=MAX_LEMMAS)
        return add_metadata(articles, pages, self.tree, self.language) if pages else articles

    def predict(self, texts: Sequence[Text], pages: Sequence[PageMetadata] = ()) -> list[Prediction]:
        starter_model, articles = get_starter_model(self.tree, self.language), self._build_inputs(texts, pages)
        return [
            Prediction(
                [assignment.topic for assignment in ranking],
                [assignment.score for assignment in ranking],
                len(_filter_by_threshold(ranking)),
            )
            for ranking in starter_model.rank_topics(starter_model.score_topics(articles))
        ]

    def explain(self, text: Text, topic: str, limit: int = 10, page: PageMetadata | None = None) -> list[str]:
        [article] = self._build_inputs([text], [page] if page else [])
        return get_starter_model(self.tree, self.language).explain(article, topic, limit)
