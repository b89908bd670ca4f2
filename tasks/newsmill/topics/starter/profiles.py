"""Topic profiles: each topic's names, keywords and example texts, as an embedding and as a TF-IDF vector.

`languages/*/topics.txt` has a line for each shipped topic: its key, a definition, three headlines or leads, and typical
names and terms, separated by `|`. A topic without such a line is represented by its names and keywords alone.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from newsmill.languages.resources import get_resource_path, list_languages
from newsmill.topics.classifier.features import Vocabulary, count_features
from newsmill.topics.classifier.sparse import FloatArray, Postings, Weights
from newsmill.topics.embeddings.model import Embeddings, get_embedder, normalise_rows
from newsmill.topics.examples import Text
from newsmill.topics.taxonomy.tree import Tree

_EXAMPLES_FILE_NAME = "topics.txt"
_KEYWORD_WEIGHT, _OTHER_LANGUAGE_WEIGHT = 2.0, 0.5  # An example text in the article's language has weight 1.
_LEAD_CHARACTERS, _BODY_CHARACTERS = 250, 1000
_SPELLING_WEIGHT = 2.5  # A single word has a low cosine with a whole profile, even if the profile contains it.
_MIN_WORD_SIMILARITY = 0.25  # Embeddings of unrelated words stay below it.

type ExampleTexts = Mapping[str, Mapping[str, Sequence[str]]]  # By language, then by topic key.


@cache
def load_example_texts() -> ExampleTexts:
    return {
        language: {
            key: texts
            for line in get_resource_path(language, _EXAMPLES_FILE_NAME).read_text("utf-8").splitlines()
            for key, *texts in [line.split("|")]
        }
        for language in list_languages(_EXAMPLES_FILE_NAME)
    }


@cache
def _compute_mean_embedding(language: str) -> Embeddings:
    """Return the component that all news in `language` shares. Without examples in it, use those of all languages."""
    examples = load_example_texts()
    languages = [language] if language in examples else examples
    texts = [text for code in languages for topic_texts in examples[code].values() for text in topic_texts]
    mean_embedding: Embeddings = get_embedder().embed_texts(texts).mean(0)
    return mean_embedding


def embed_centred(texts: Sequence[str], language: str) -> Embeddings:
    """Return each text's embedding minus the mean of `language`, or a zero vector if it has no embedding."""
    embeddings = get_embedder().embed_texts(texts)
    centred_embeddings: Embeddings = embeddings - _compute_mean_embedding(language) * embeddings.any(1, keepdims=True)
    return centred_embeddings


def embed_articles(texts: Sequence[Text], language: str) -> Embeddings:
    title_embeddings = embed_centred([title[:_LEAD_CHARACTERS] for title, _ in texts], language)
    return normalise_rows(
        title_embeddings + 2 * embed_centred([text[:_BODY_CHARACTERS] for _, text in texts], language)
    )


class TopicProfiles:
    def __init__(self, tree: Tree, language: str, examples: ExampleTexts) -> None:
        self._language = language
        self.has_examples: NDArray[np.bool_] = np.array([key in examples.get(language, ()) for key in tree.topics])
        self.embeddings = normalise_rows(
            np.sum(
                [self._embed_topics(tree, code, examples.get(code, {})) for code in sorted({language, *examples})], 0
            )
        )
        documents = [
            Text("", "; ".join([*topic.get_phrases(language), *examples.get(language, {}).get(key, ())]))
            for key, topic in tree.topics.items()
        ]
        # The document frequencies include the shipped examples, so that a small tree has the same weights.
        other_documents = [
            Text("", "; ".join(texts))
            for key, texts in load_example_texts().get(language, {}).items()
            if key not in tree.topics or key not in examples.get(language, ())
        ]
        keys, document_frequency = np.unique(count_features(documents + other_documents).keys, return_counts=True)
        idf = np.log((len(documents) + len(other_documents) + 1) / document_frequency, dtype=np.float32)
        self._vocabulary = Vocabulary(keys, idf)
        vectors = self._vocabulary.vectorise([count_features(documents)])
        topic_indices = np.repeat(vectors.get_row_indices(), np.diff(vectors.starts))
        self._weights = Weights(
            Postings.from_triplets(vectors.columns, topic_indices, vectors.values, len(keys)), len(documents)
        )

    def _embed_topics(self, tree: Tree, language: str, examples: Mapping[str, Sequence[str]]) -> Embeddings:
        """Return the weighted sum of the embeddings of each topic's keywords and `examples` in `language`."""
        phrase_lists = [" ".join(topic.get_phrases(language)) for topic in tree.topics.values()]
        totals = _KEYWORD_WEIGHT * embed_centred(phrase_lists, language)
        topic_indices = [index for index, key in enumerate(tree.topics) for _ in examples.get(key, ())]
        texts = [text for key in tree.topics for text in examples.get(key, ())]
        np.add.at(totals, np.array(topic_indices, np.int64), embed_centred(texts, language))
        return totals if language == self._language else totals * _OTHER_LANGUAGE_WEIGHT

    def compute_word_similarities(self, texts: Sequence[str]) -> FloatArray:
        """Return the cosine similarity of the TF-IDF vectors of each text and each topic."""
        vectors = self._vocabulary.vectorise([count_features([Text("", text) for text in texts])])
        return self._weights.multiply(vectors, vectors.get_row_indices())

    def compute_similarities(self, texts: Sequence[Text], embeddings: Embeddings) -> list[FloatArray]:
        """Return matrices by article and topic: the similarity of `embeddings`, the title, the opening and the body."""
        return [
            embeddings @ self.embeddings.T,
            self.compute_word_similarities([title for title, _ in texts]),
            self.compute_word_similarities([f"{title} {text[:_LEAD_CHARACTERS]}" for title, text in texts]),
            self.compute_word_similarities([text[: 2 * _BODY_CHARACTERS] for _, text in texts]),
        ]

    def compute_word_contributions(self, words: Sequence[str]) -> FloatArray:
        """Return the similarity of each of `words` to each topic, in spelling and in meaning."""
        contributions: FloatArray = _SPELLING_WEIGHT * self.compute_word_similarities(words) + np.maximum(
            normalise_rows(embed_centred(words, self._language)) @ self.embeddings.T - _MIN_WORD_SIMILARITY, 0
        )
        return contributions
