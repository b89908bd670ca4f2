import math

import pytest

from newsmill.topics.metrics import ArticleResult, evaluate_results
from newsmill.topics.unigram.model import SMOOTHING, Statistics, UnigramModel

ARTICLES = [("a a b", "x"), ("b c", "y"), ("c c d", "y z"), ("d", "w")]


def fit_model(articles):
    return UnigramModel.fit([(words.split(), frozenset(topics.split())) for words, topics in articles], "cs", "lemma")


def test_rank_topics_orders_by_smoothed_likelihood():
    def compute_likelihood(a_probability, c_probability):
        return ((1 - SMOOTHING) * a_probability + SMOOTHING * 2 / 9) * (
            (1 - SMOOTHING) * c_probability + SMOOTHING * 3 / 9
        )

    [prediction] = fit_model(ARTICLES).rank_topics([["a", "c", "unknown"]])
    assert prediction.topics == ["x", "z", "y"]
    assert prediction.scores[1] == pytest.approx(
        math.sqrt(compute_likelihood(0, 2 / 3) / compute_likelihood(2 / 3, 0)), abs=1e-3
    )


def test_rank_topics_ignores_topic_prior():
    [prediction] = fit_model([("a b", "common")] * 50 + [("a b", "rare")]).rank_topics([["a"]])
    assert prediction.scores == [1, 1]


def test_statistics_count_table_rows():
    assert fit_model(ARTICLES).statistics == Statistics(term_count=4, article_term_count=7, topic_term_count=8)


def test_evaluate_results_matches_worked_example():
    evaluation = evaluate_results(
        [ArticleResult("abc", "a", frozenset("ab")), ArticleResult("cde", "ac", frozenset("a"))]
    )
    assert (evaluation.best_three.precision, evaluation.best_three.recall) == pytest.approx((1 / 3, 1 / 2))
    assert evaluation.best_three.f1 == pytest.approx(0.4)
    assert (evaluation.by_article.precision, evaluation.by_article.recall) == pytest.approx((0.75, 0.75))
    assert evaluation.micro.f1 == pytest.approx(2 / 3)
    assert evaluation.macro_f1 == pytest.approx(0.5)
    assert evaluation.topic_counts["c"].assigned_count == 1
