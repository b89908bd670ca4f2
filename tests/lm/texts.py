"""Synthetic text, and an ARPA reader that is independent of the code under test."""

import random

from newsmill.export.casing import Case
from newsmill.lm.array_store import open_array_store
from newsmill.lm.builder import build_model
from newsmill.lm.training_text import SampleSentences, TrainingArticle, read_training_text


def generate_sentences(seed, count, prefix="w", vocabulary_size=400):
    """Return sentences of Zipf-distributed words. Those with another `prefix` share only the five commonest."""
    rng, ranks = random.Random(seed), range(1, vocabulary_size)
    words, weights = [f"{prefix if rank > 5 else 'ž'}{rank}" for rank in ranks], [rank**-1.3 for rank in ranks]
    return [" ".join(rng.choices(words, weights, k=rng.randint(1, 12))) for _ in range(count)]


def generate_articles(count=120):
    """Return articles of ten sentences. Every sixth has the prefix "d"."""
    sentence_lists = (generate_sentences(seed, 10, "w" if seed % 6 else "d") for seed in range(count))
    return [TrainingArticle("".join(f"{sentence}\n" for sentence in sentences)) for sentences in sentence_lists]


def read_text(store, articles, sample=None):
    return read_training_text(articles, [SampleSentences(sample, sample)] if sample else [], Case.LOWER, store)


def build_files(directory, articles, options, sample=None, fixed_words=()):
    directory.mkdir(exist_ok=True)
    with open_array_store(directory) as store:
        return build_model(read_text(store, articles, sample), options, fixed_words, directory)


class ArpaModel:
    def __init__(self, path):
        self.probabilities, self.backoff_weights, self.declared_counts = {}, {}, {}
        for line in path.read_text().splitlines():
            if line.startswith("ngram "):
                order, count = line.removeprefix("ngram ").split("=")
                self.declared_counts[int(order)] = int(count)
            elif "\t" in line:
                logarithm, words, *backoff = line.split("\t")
                ngram = tuple(words.split(" "))
                assert ngram not in self.probabilities
                self.probabilities[ngram] = 10 ** float(logarithm)
                self.backoff_weights[ngram] = 10 ** float(backoff[0]) if backoff else 1
        self.words = [ngram[0] for ngram in self.probabilities if len(ngram) == 1]

    def get_probability(self, ngram):
        if len(ngram) == 1 or ngram in self.probabilities:
            return self.probabilities[ngram]
        return self.backoff_weights.get(ngram[:-1], 1) * self.get_probability(ngram[1:])
