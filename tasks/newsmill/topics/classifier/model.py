"""The default classifier: linear models and nearest neighbours compute features, which a rescorer maps to
probabilities.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from newsmill.formats.model_file import ModelFile
from newsmill.topics.classifier.base_models import ArticleInputs, BaseModels, build_score_matrix
from newsmill.topics.classifier.calibration import Calibration
from newsmill.topics.classifier.centroids import embed_openings
from newsmill.topics.classifier.features import MAX_TEXT_CHARACTERS, MAX_TITLE_CHARACTERS, Vocabulary, count_features
from newsmill.topics.classifier.rescorer import Rescorer
from newsmill.topics.examples import Prediction, Text

METHOD = "linear-2"
READABLE_METHODS = ("linear-1", METHOD)  # The first has no centroids, starter scores or calibration.
# The top topic has a lower threshold, since in a closed set every article has at least one of the topics.
_TOP_TOPIC_THRESHOLD_RATIO = 0.625
_WORD = re.compile(r"[^\W\d_][\w\u0300-\u036f]*")


@dataclass(frozen=True)
class Classifier:
    topics: list[str]
    vocabulary: Vocabulary
    base_models: BaseModels
    rescorer: Rescorer
    is_open_ended: bool  # Whether an article may be about none of the topics.
    calibration: Calibration
    uses_starter_scores: bool

    @classmethod
    def from_file(cls, model_file: ModelFile) -> Classifier:
        arrays, topics = model_file.arrays, model_file.meta["topics"]
        keys = np.cumsum(arrays["key_steps"], dtype=np.uint32)
        vocabulary = Vocabulary(keys, arrays["idf"].astype(np.float32).reshape(len(keys)))
        base_models = BaseModels.from_arrays(arrays, model_file.meta["articles"], len(keys), len(topics))
        return cls(
            topics,
            vocabulary,
            base_models,
            Rescorer.from_arrays(arrays),
            model_file.meta["open_ended"],
            Calibration(*model_file.meta.get("calibration", ())),
            model_file.meta.get("uses_starter_scores", False),
        )

    def to_file(self, language: str) -> ModelFile:
        keys, idf = self.vocabulary.keys, self.vocabulary.idf
        arrays = {"key_steps": np.diff(keys, prepend=np.uint32(0)), "idf": idf.astype(np.float16)}
        meta = {
            "method": METHOD,
            "topics": self.topics,
            "articles": self.base_models.article_count,
            "open_ended": self.is_open_ended,
            "calibration": self.calibration,
            "uses_starter_scores": self.uses_starter_scores,
        }
        return ModelFile("topics", language, meta, arrays | self.base_models.to_arrays() | self.rescorer.to_arrays())

    def predict(self, texts: Sequence[Text], starter_scores: Sequence[Mapping[str, float]] = ()) -> list[Prediction]:
        vectors = self.vocabulary.vectorise([count_features(texts)])
        inputs = ArticleInputs(
            vectors,
            embed_openings(texts) if self.base_models.centroids else None,
            build_score_matrix(starter_scores or [{}] * len(texts), self.topics) if self.uses_starter_scores else None,
        )
        candidates, features = self.base_models.compute_candidate_features(inputs, vectors.get_row_indices())
        scores = self.rescorer.predict_probabilities(features)
        scores[np.diff(vectors.starts) == 0] = 0  # Without any known feature, only the bias would set the score.
        order = np.argsort(-scores, kind="stable")
        label_rate, threshold = self.calibration
        scores = np.minimum(np.take_along_axis(scores, order, 1).astype(float) / label_rate, 1).round(3)
        rankings = np.array(self.topics, object)[np.take_along_axis(candidates, order, 1)]
        top_threshold = threshold if self.is_open_ended else _TOP_TOPIC_THRESHOLD_RATIO * threshold
        assigned_counts = np.maximum((scores >= threshold).sum(1), scores[:, 0] >= top_threshold)
        return list(map(Prediction, rankings.tolist(), scores.tolist(), assigned_counts.tolist(), strict=True))

    def explain(self, text: Text, topic: str, limit: int = 10) -> list[str]:
        """Return up to `limit` words whose removal would most lower the margin of `topic`, as first spelt in `text`."""
        title, body = text.title[:MAX_TITLE_CHARACTERS], text.text[:MAX_TEXT_CHARACTERS]
        words = list({word.lower(): word for word in reversed(_WORD.findall(f"{title} {body}"))}.values())
        article_vector = self.vocabulary.vectorise([count_features([text])])
        feature_values = np.zeros(len(self.vocabulary.keys), np.float32)
        feature_values[article_vector.columns] = article_vector.values
        # Vectorised as a title, a word has all its possible features. Words that share a feature split its value.
        word_vectors = self.vocabulary.vectorise([count_features([Text(word, "") for word in words])])
        word_values = (
            feature_values[word_vectors.columns] / np.bincount(word_vectors.columns)[word_vectors.columns]
        ).astype(np.float32)
        margins = self.base_models.weights.multiply(
            word_vectors._replace(values=word_values), word_vectors.get_row_indices()
        )
        contributions = margins[:, self.topics.index(topic)]
        top_words = (
            words[index]
            for index in np.argsort(-contributions, kind="stable")
            if contributions[index] > 0.1 * contributions.max(initial=0)
        )
        return list(islice(top_words, limit))
