"""Rebuilds the starter model's rescorer: `python -m newsmill.topics.starter.rebuild CTDC_TRAIN.jsonl`.

`labels.tsv` identifies the articles by hash, and has their model-labelled `required` and `acceptable` topics.
"""

import hashlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from newsmill.formats.jsonlines import read_rows
from newsmill.formats.model_file import ModelFile, write_model
from newsmill.topics.assignment import lemmatise_texts
from newsmill.topics.classifier.rescorer import Rescorer
from newsmill.topics.examples import Text
from newsmill.topics.starter.features import FeatureExtractor
from newsmill.topics.starter.model import RESCORER_PATH
from newsmill.topics.starter.profiles import ExampleTexts, embed_articles, load_example_texts
from newsmill.topics.taxonomy.tree import Tree, load_shipped_tree

_LABELS_PATH = Path(__file__).with_name("labels.tsv")
_LANGUAGE = "cs"
_DATELINE_END = "ČTK) - "
_SHORT_TEXT_CHARACTERS, _SMALL_TREE_SIZE = 200, 24


class LabelledText(NamedTuple):
    text: Text
    required_topics: set[str]  # Both sets include ancestors, and the second includes the first.
    acceptable_topics: set[str]


def hash_text(text: Text) -> str:
    return hashlib.sha256("\n".join(text).encode()).hexdigest()[:12]


def read_labelled_texts(path: Path) -> list[LabelledText]:
    """Return the articles of `path` that `labels.tsv` lists, in its order, without the agency's notes and datelines."""
    tree, text_by_hash = (
        load_shipped_tree(),
        {hash_text(text := Text(row.title, row.text)): text for row in read_rows(path)},
    )
    rows = (line.split("\t") for line in _LABELS_PATH.read_text("utf-8").splitlines()[1:])
    return [
        LabelledText(
            Text(text.title, text.text.partition(_DATELINE_END)[2] or text.text),
            tree.expand_with_ancestors(required.split()),
            tree.expand_with_ancestors([*required.split(), *acceptable.split()]),
        )
        for text_hash, acceptable, required in rows
        for text in [text_by_hash[text_hash]]
    ]


def _generate_variants(
    labelled_texts: Sequence[LabelledText],
) -> Iterator[tuple[Tree, ExampleTexts, Sequence[LabelledText]]]:
    """Yield the conditions that the scores must hold in: short texts, topics without examples, and small trees."""
    tree, examples, rng = load_shipped_tree(), load_example_texts(), random.Random(0)
    yield tree, examples, labelled_texts
    short_texts = [
        labelled_text._replace(text=Text(labelled_text.text.title, labelled_text.text.text[:_SHORT_TEXT_CHARACTERS]))
        for labelled_text in labelled_texts[::2]
    ]
    yield tree, examples, short_texts
    for example_fraction in (0.7, 0.0):
        keys = rng.sample(list(tree.topics), int(example_fraction * len(tree.topics)))
        yield tree, {code: {key: texts[key] for key in keys} for code, texts in examples.items()}, labelled_texts
    leaves = [replace(topic, parent=None) for key, topic in tree.topics.items() if not tree.get_children(key)]
    for offset in range(8):
        yield Tree(rng.sample(leaves, _SMALL_TREE_SIZE)), examples if offset % 2 else {}, labelled_texts[offset::8]


def fit_rescorer(labelled_texts: Sequence[LabelledText]) -> Rescorer:
    features, labels = [], []
    for tree, examples, variant_texts in _generate_variants(labelled_texts):
        texts = [labelled_text.text for labelled_text in variant_texts]
        candidates, variant_features = FeatureExtractor(tree, _LANGUAGE, examples).compute_candidate_features(
            lemmatise_texts(texts, _LANGUAGE), embed_articles(texts, _LANGUAGE)
        )
        is_acceptable = np.array([[key in text.acceptable_topics for key in tree.topics] for text in variant_texts])
        features.append(variant_features)
        labels.append(np.take_along_axis(is_acceptable, candidates, 1))
    return Rescorer.fit(np.concatenate(features), np.concatenate(labels))


def rebuild_rescorer(path: Path) -> None:
    write_model(RESCORER_PATH, ModelFile("starter", "", {}, fit_rescorer(read_labelled_texts(path)).to_arrays()))


if __name__ == "__main__":
    typer.run(rebuild_rescorer)
